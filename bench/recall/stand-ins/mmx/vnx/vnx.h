// Stands in for the vnx submodule.
#pragma once
#include <ostream>
namespace vnx {
std::ostream &log_info();
std::ostream &log_error();
template <class T> bool read_config(const char *key, T &value);
} // namespace vnx
