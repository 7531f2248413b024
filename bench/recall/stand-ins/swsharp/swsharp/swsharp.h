// Stands in for the copy that the build makes of this header.
#include <swsharp.h>
