# Registers a short, seeded run of each fuzzer. They are built by a test, so
# that an ordinary build does not pay for them.
set(fuzz_source "${CMAKE_CURRENT_LIST_DIR}")
set(fuzz_build "${CMAKE_BINARY_DIR}/fuzz")

add_executable(FuzzSeeds "${fuzz_source}/Seeds.cpp")
target_link_libraries(FuzzSeeds PRIVATE CudaTidyDriver)
add_test(NAME Fuzz.seed
  COMMAND FuzzSeeds "${fuzz_source}/Inputs/program.cu" "${fuzz_build}/seeds")

add_test(NAME Fuzz.build
  COMMAND "${CMAKE_CTEST_COMMAND}" --build-and-test "${fuzz_source}" "${fuzz_build}"
    --build-generator "${CMAKE_GENERATOR}" --build-noclean --build-options
    "-DCMAKE_C_COMPILER=${LLVM_TOOLS_BINARY_DIR}/clang"
    "-DCMAKE_CXX_COMPILER=${LLVM_TOOLS_BINARY_DIR}/clang++"
    "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}"
    "-DClang_DIR=${Clang_DIR}")
set_tests_properties(Fuzz.seed Fuzz.build PROPERTIES
  FIXTURES_SETUP fuzzers LABELS fuzz TIMEOUT 3000)

function(add_fuzz_run name seeds runs)
  # libFuzzer adds what it finds to the first folder.
  set(corpus "${fuzz_build}/corpus/${name}")
  add_test(NAME Fuzz.${name} COMMAND sh -c [[
    rm -rf "$1" && mkdir -p "$1" && exec "$0" "$@"]]
    "${fuzz_build}/bin/fuzz-${name}" "${corpus}" "${seeds}"
    -seed=1 -runs=${runs} -timeout=120 "-artifact_prefix=${corpus}-")
  set_tests_properties(Fuzz.${name} PROPERTIES FIXTURES_REQUIRED fuzzers LABELS fuzz)
endfunction()

foreach(name chevrons command suppressions)
  add_fuzz_run(${name} "${fuzz_source}/Inputs/${name}" 20000)
endforeach()
add_fuzz_run(baseline "${fuzz_source}/../unit/Report/Inputs" 20000)
add_fuzz_run(outcome "${fuzz_build}/seeds/outcome" 5000)
add_fuzz_run(facts "${fuzz_build}/seeds/facts" 5000)
