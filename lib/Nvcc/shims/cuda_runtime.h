// The toolkit's header, followed by what later releases have removed from it.
#include <driver_types.h>

#include_next <cuda_runtime.h>

#include <cuda_tidy/removed_runtime.h>
