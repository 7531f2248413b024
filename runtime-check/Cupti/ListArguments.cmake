# Turns the structs in which CUPTI passes each function's arguments into rows of
# FUNCTION(name, ARGUMENT(name, field)...), so that arguments can be read by
# position. Takes INCLUDE_DIR and OUTPUT.
set(rows "")
foreach(header generated_cuda_meta.h generated_cuda_runtime_api_meta.h)
  file(READ "${INCLUDE_DIR}/${header}" text)
  string(REPLACE ";" "@" text "${text}")
  string(REGEX MATCHALL "struct [A-Za-z0-9_]+_params_st {[^}]*}" structs "${text}")
  foreach(struct IN LISTS structs)
    string(REGEX REPLACE "^struct ([A-Za-z0-9_]+)_params_st.*" "\\1" name "${struct}")
    string(REGEX MATCHALL "[A-Za-z0-9_]+@" fields "${struct}")
    list(TRANSFORM fields REPLACE "(.+)@" "ARGUMENT(${name}_params, \\1)")
    list(JOIN fields ", " fields)
    string(APPEND rows "FUNCTION(${name}, ${fields})\n")
  endforeach()
endforeach()
file(WRITE "${OUTPUT}" "${rows}")
