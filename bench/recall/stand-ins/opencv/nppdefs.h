// Stands in for NPP, of which OpenCV's filters need two constants.
#define NPP_MAX_32S 2147483647
#define NPP_MIN_32S (-NPP_MAX_32S - 1)
