// Stands in for what CMake generates.
#pragma once
#pragma GCC system_header
struct buildinfo {
  const char *project_name, *project_version, *project_name_with_version,
      *system_name, *system_processor, *compiler_id, *compiler_version,
      *build_type;
};
extern "C" const buildinfo *ethminer_get_buildinfo();
