# An object library, because only a static constructor refers to the module.
add_library(CudaTidyModule OBJECT CudaTidyModule.cpp UnitAnalysis.cpp)
target_link_libraries(CudaTidyModule PUBLIC CudaTidyAnalysis CudaTidyLower)

add_library(CudaTidyPlugin MODULE)
target_link_libraries(CudaTidyPlugin PRIVATE CudaTidyModule)
# Exporting little keeps the load quick. With "-z now", a clang-tidy that lacks
# one of the symbols refuses the plugin, rather than dying when it is called.
target_link_options(CudaTidyPlugin PRIVATE
  "LINKER:--exclude-libs,ALL" "LINKER:-z,now")
