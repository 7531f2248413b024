add_library(CudaTidyCheckOptions STATIC CheckOptions.cpp)
target_include_directories(CudaTidyCheckOptions PUBLIC .)
target_link_libraries(CudaTidyCheckOptions PUBLIC CudaTidyAnalysis)

# An object library, because only a static constructor refers to the module.
add_library(CudaTidyChecks OBJECT CudaTidyModule.cpp UnitAnalysis.cpp)
target_link_libraries(CudaTidyChecks PUBLIC CudaTidyCheckOptions CudaTidyLower)

add_library(CudaTidyPlugin MODULE)
target_link_libraries(CudaTidyPlugin PRIVATE CudaTidyChecks)
# Exporting little keeps the load quick. With "-z now", a clang-tidy that lacks
# one of the symbols refuses the plugin, rather than dying when it is called.
target_link_options(CudaTidyPlugin PRIVATE
  "LINKER:--exclude-libs,ALL" "LINKER:-z,now")
