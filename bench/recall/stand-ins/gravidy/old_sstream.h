// Stands in for an old libstdc++, where a temporary stream gave an lvalue.
#pragma once
#include <sstream>
std::ostream &operator<<(std::ostringstream &&,
                         std::ios_base &(*)(std::ios_base &));
