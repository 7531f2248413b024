# Fills the roff file FRAME with VERSION and with the options that PROGRAM's
# --help lists, and compresses it to OUTPUT.
execute_process(COMMAND "${PROGRAM}" --help OUTPUT_VARIABLE OPTIONS
  COMMAND_ERROR_IS_FATAL ANY)

string(REGEX MATCH "\n(OPTIONS|Options):\n(.*)" found "${OPTIONS}")
if(NOT found)
  message(FATAL_ERROR "${PROGRAM} --help lists no options")
endif()
string(REPLACE "\\" "\\e" OPTIONS "\n${CMAKE_MATCH_2}")
string(REGEX REPLACE "\n([A-Z][^\n]*):\n" "\n.SS \\1\n" OPTIONS "${OPTIONS}")
# An option's text follows it after " - " or after two spaces.
string(REGEX REPLACE "(\n +-[^\n]*[^ \n]) +- " "\\1  " OPTIONS "${OPTIONS}")
string(REGEX REPLACE "\n   ?(-([^ \n]| [^ \n])*) *" "\n.TP\n.B \\1\n" OPTIONS "${OPTIONS}")
string(REGEX REPLACE "\n[ \n]+" "\n" OPTIONS "${OPTIONS}")
string(REPLACE "\n'" "\n\\&'" OPTIONS "${OPTIONS}")
string(REPLACE "-" "\\-" OPTIONS "${OPTIONS}")
string(STRIP "${OPTIONS}" OPTIONS)

string(REGEX REPLACE "\\.gz$" "" page "${OUTPUT}")
configure_file("${FRAME}" "${page}" @ONLY)
execute_process(COMMAND gzip -9nf "${page}" COMMAND_ERROR_IS_FATAL ANY)
