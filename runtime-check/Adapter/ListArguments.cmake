# Writes two lists from CUPTI's headers. The Compute Sanitizer API numbers its
# callbacks and lays out their arguments in the same way. Takes INCLUDE_DIR and
# OUTPUT.
#
# CALLBACK(domain, id, name) names each callback. FUNCTION(name, arguments...)
# describes the struct in which a function's arguments come, so that they can be
# read by position: each is an ARGUMENT, a DEVICE or a LOCATION(struct, field).
set(rows "")
foreach(domain Driver Runtime)
  string(TOLOWER ${domain} header)
  file(READ "${INCLUDE_DIR}/cupti_${header}_cbid.h" text)
  string(REGEX MATCHALL "TRACE_CBID_cu[A-Za-z0-9_]+ *= *[0-9]+" ids "${text}")
  list(TRANSFORM ids REPLACE "TRACE_CBID_([A-Za-z0-9_]+) *= *([0-9]+)"
    "CALLBACK(${domain}, \\2, \\1)\n")
  string(APPEND rows ${ids})
endforeach()

foreach(header generated_cuda_meta.h generated_cuda_runtime_api_meta.h)
  file(READ "${INCLUDE_DIR}/${header}" text)
  string(REPLACE ";" "@" text "${text}")
  string(REGEX MATCHALL "struct [A-Za-z0-9_]+_params_st {[^}]*}" structs "${text}")
  foreach(struct IN LISTS structs)
    string(REGEX REPLACE "^struct ([A-Za-z0-9_]+)_params_st.*" "\\1" name "${struct}")
    string(REGEX MATCHALL "[A-Za-z0-9_]*[ *)]+[A-Za-z0-9_]+@" declarations "${struct}")
    set(fields "")
    foreach(declaration IN LISTS declarations)
      set(kind ARGUMENT)
      if(declaration MATCHES "^(CUdevice [A-Za-z]+|int (device|ordinal|(peer|src|dst)Device))@")
        set(kind DEVICE)
      elseif(declaration MATCHES "^(CUmem|cudaMem)Location [A-Za-z]+@")
        set(kind LOCATION)
      endif()
      string(REGEX MATCH "([A-Za-z0-9_]+)@" field "${declaration}")
      list(APPEND fields "${kind}(${name}_params, ${CMAKE_MATCH_1})")
    endforeach()
    list(JOIN fields ", " fields)
    string(APPEND rows "FUNCTION(${name}, ${fields})\n")
  endforeach()
endforeach()
file(WRITE "${OUTPUT}" "${rows}")
