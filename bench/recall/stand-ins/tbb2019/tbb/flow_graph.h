// Adds the names that oneTBB removed from its flow graph.
#pragma once
#include_next <tbb/flow_graph.h>
#include <tuple>
namespace tbb::flow {
using std::get;
using std::tuple;
template <class T> struct source_node : input_node<T> {
  template <class Body>
  source_node(graph &owner, Body body, bool active)
      : input_node<T>(owner, [body](flow_control &control) {
          T item;
          if (!body(item))
            control.stop();
          return item;
        }) {
    if (active)
      this->activate();
  }
};
} // namespace tbb::flow
