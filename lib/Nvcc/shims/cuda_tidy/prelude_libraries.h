// A precompiled header for files that use the toolkit's template libraries.
#include "prelude_standard.h"

#include <cooperative_groups.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
