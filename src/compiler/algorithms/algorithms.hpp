#pragma once

#include "compiler/plan_builder.hpp"

namespace clkit::compiler {

/// `node`, with operands that cost less to store where its kernels can take them. It may add those to
/// `graph`.
graph::Node with_lean_operands(graph::Graph& graph, graph::Node node);

/// Adds the launches for a node of Kind::algorithm. They write the array `id`, which is not empty, and read
/// the array `under_reshape(graph, operand)` for each operand.
void add_algorithm(PlanBuilder& builder, const graph::Graph& graph, graph::NodeId id, const Target& target);

}  // namespace clkit::compiler
