#pragma once

#include "tensor/trace.hpp"

namespace clkit::detail {

/// Traced functions that become the graphs of one call node. All that they close over, tensors and host
/// numbers, become constants of that node, which each of them takes.
class Closure {
 public:
  explicit Closure(std::vector<TracedFunction> functions) : functions_(std::move(functions)) {}

  /// Runs or records `transform`, which gets nodes for `operands`, and then the constants.
  Tensors apply(const Tensors& operands,
                const std::function<graph::Vars(graph::Graph&, const graph::Vars&, const graph::Vars&)>&
                    transform) const;

  /// Replays function `which` in a graph of the call node, where the constants are the inputs `constants`.
  graph::Vars call(std::size_t which, graph::Graph& into, const graph::Vars& arguments,
                   const graph::Vars& constants) const;

 private:
  std::vector<TracedFunction> functions_;
};

}  // namespace clkit::detail
