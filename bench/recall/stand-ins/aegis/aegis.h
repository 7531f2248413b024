// Stands in for libaegis, which the build fetches.
#pragma once
#include <cstdio>
int aegis_init();
// The project is built on Windows. Its one fread, of a seed, does not compile.
#define fread(...) 0
