file(GLOB models CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/BuiltIn/*.model")
add_custom_command(OUTPUT BuiltIn.inc
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=BuiltIn.inc
          -P "${CMAKE_CURRENT_SOURCE_DIR}/EmbedModels.cmake"
  DEPENDS EmbedModels.cmake ${models}
  COMMENT "Embedding the built-in models"
  VERBATIM)

add_library(CudaTidyModels STATIC BuiltIn.inc ModelSet.cpp Parser.cpp)
target_include_directories(CudaTidyModels
  PUBLIC .. PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(CudaTidyModels PUBLIC CudaTidyLLVMHeaders)
