// Stands in for the version that PopSift's build writes.
#define POPSIFT_VERSION_STRING "0"
