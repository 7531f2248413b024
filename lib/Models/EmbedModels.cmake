# Writes the name and text of each built-in model file to OUTPUT, as literals.
file(GLOB models "${CMAKE_CURRENT_LIST_DIR}/BuiltIn/*.model")
set(literals "")
foreach(model IN LISTS models)
  get_filename_component(name "${model}" NAME)
  file(READ "${model}" text)
  string(APPEND literals "{\"${name}\", R\"Model(${text})Model\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${literals}")
