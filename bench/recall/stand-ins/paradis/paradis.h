// Stands in for a submodule, which sorts on the host.
#pragma once
namespace paradis {
template <class T, class... Arguments> void sort(Arguments...) {}
} // namespace paradis
