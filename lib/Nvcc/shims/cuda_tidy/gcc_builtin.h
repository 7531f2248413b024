// Stands in for the builtins that GCC has and Clang lacks.
#ifdef __cplusplus
long __cuda_tidy_gcc_builtin(...);
#else
long __cuda_tidy_gcc_builtin();
#endif
