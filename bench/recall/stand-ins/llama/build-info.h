// Stands in for the description of the build that llama.cpp writes.
#define BUILD_NUMBER 0
#define BUILD_COMMIT ""
#define BUILD_COMPILER ""
#define BUILD_TARGET ""
