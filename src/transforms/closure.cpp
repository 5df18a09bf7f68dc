#include "transforms/closure.hpp"

#include <algorithm>

#include "graph/calls.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"

// The constants are each function's captures, and then each function's scalar nodes, in order.

namespace clkit::detail {

using graph::Node;
using graph::Op;
using graph::Vars;

Tensors Closure::apply(const Tensors& operands,
                       const std::function<Vars(graph::Graph&, const Vars&, const Vars&)>& transform) const {
  Tensors all = operands;
  for (const TracedFunction& function : functions_) all.append_range(function.captures);
  const Device device = TensorAccess::device(functions_[0].device);
  return apply_many(functions_[0].graph.call, all, &device, [&](graph::Graph& graph, const Vars& vars) {
    graph::Parts parts{vars};
    const Vars given = parts.take(operands.size());
    Vars constants = parts.rest();
    for (const TracedFunction& function : functions_) {
      for (const Node& node : function.graph.nodes) {
        if (node.op != Op::scalar) continue;
        graph.scalars.push_back(function.graph.scalars[node.a]);
        constants.emplace_back(graph, Node{.op = Op::scalar,
                                           .type = {node.type.dtype, {}, node.type.weak},
                                           .a = std::ssize(graph.scalars) - 1});
      }
    }
    return transform(graph, given, constants);
  });
}

Vars Closure::call(std::size_t which, graph::Graph& into, const Vars& arguments,
                   const Vars& constants) const {
  auto capture = constants.begin();
  auto number = constants.begin();
  for (std::size_t i = 0; i < functions_.size(); ++i) {
    number += std::ssize(functions_[i].captures);
    if (i >= which) continue;
    capture += std::ssize(functions_[i].captures);
    number += std::ranges::count(functions_[i].graph.nodes, Op::scalar, &Node::op);
  }
  const graph::Graph& function = functions_[which].graph;
  const Vars inputs = graph::joined({arguments, {capture, functions_[which].captures.size()}});
  std::vector<graph::NodeId> ids;
  for (graph::NodeId id = 0; id < function.size(); ++id) {
    const bool is_number = function[id].op == Op::scalar;
    ids.push_back((is_number ? broadcast_to(*number++, function[id].type.shape)
                             : replay_node(into, function, id, ids, inputs))
                      .id());
  }
  return vars_of(into, graph::entries(ids, function.outputs));
}

}  // namespace clkit::detail
