// Stands in for LightGBM's submodule. The table puts this folder on the include
// path, because LightGBM looks for external_libs three folders up.
#pragma once
namespace fast_double_parser {
const char *parse_number(const char *Text, double *Value);
}
