// Stands in for what f5c's configure script finds on Debian.
#define HAVE_HDF5_SERIAL_HDF5_H 1
