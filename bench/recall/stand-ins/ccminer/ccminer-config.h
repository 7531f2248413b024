// Stands in for the same configuration under its later name.
#include "cpuminer-config.h"
