# Writes the pages in PAGES_DIR to OUTPUT as string literals, in the order of
# Rules.def. A rule with no page fails the build.
file(READ "${CMAKE_CURRENT_LIST_DIR}/Rules.def" catalogue)
string(REGEX MATCHALL "\"cuda-[a-z-]+\"" names "${catalogue}")
string(REPLACE "\"" "" names "${names}")

set(literals "")
foreach(name IN LISTS names)
  file(READ "${PAGES_DIR}/${name}.md" page)
  string(APPEND literals "R\"RulePage(${page})RulePage\",\n")
endforeach()
file(WRITE "${OUTPUT}" "${literals}")
