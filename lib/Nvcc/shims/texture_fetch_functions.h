// CUDA 13 removed this header, which older releases of Clang's wrapper include.
#if __has_include_next(<texture_fetch_functions.h>)
#include_next <texture_fetch_functions.h>
#endif
