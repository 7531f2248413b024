// For a project with a cuda.h of its own. Clang includes "cuda.h" before every
// file and means the toolkit's; everyone else gets the usual search.
#ifdef __CUDA_TIDY_IN_CLANG_WRAPPER__
#include <crt/../cuda.h>
#else
#include_next "cuda.h"
#endif
