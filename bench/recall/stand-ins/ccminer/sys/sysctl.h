// Stands in for a header that glibc has dropped, and that ccminer does not use
// on Linux.
