#pragma once

#include "graph/graph.hpp"

namespace clkit::compiler {

/// The node whose array holds the elements of `id`: its operand if it is a reshape, or else itself.
inline graph::NodeId under_reshape(const graph::Graph& graph, graph::NodeId id) {
  return graph[id].op == graph::Op::reshape ? graph[id].operands[0] : id;
}

/// An equivalent graph without dead nodes, repeated nodes or chains of reshapes.
/// An output keeps its dtype and elements, but not always its shape.
graph::Graph simplify(const graph::Graph& graph);

}  // namespace clkit::compiler
