// Stands in for the header of NVML, which is a package of its own.
#pragma once
#pragma GCC system_header
typedef enum { NVML_SUCCESS, NVML_ERROR_NOT_SUPPORTED = 3 } nvmlReturn_t;
typedef struct nvmlDevice_st *nvmlDevice_t;
#define NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE 80
extern "C" {
nvmlReturn_t nvmlInit();
const char *nvmlErrorString(nvmlReturn_t);
nvmlReturn_t nvmlSystemGetDriverVersion(char *, unsigned);
nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *, nvmlDevice_t *);
nvmlReturn_t nvmlDeviceSetCpuAffinity(nvmlDevice_t);
}
