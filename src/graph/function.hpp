#pragma once

#include <functional>

#include "graph/var.hpp"

// A graph as a function from its inputs to its outputs. Transforms replay one graph into another.

namespace clkit::graph {

using Vars = std::vector<Var>;

/// The node `id` of `function`, as a node of `into` whose operands are in `ids`. Inputs become `arguments`.
Var replay_node(Graph& into, const Graph& function, NodeId id, std::span<const NodeId> ids,
                std::span<const Var> arguments);

/// Copies `function` into a graph, and returns the id there of each of its nodes.
std::vector<NodeId> replay(Graph& into, const Graph& function, std::span<const Var> arguments);

/// Copies `function` into a graph, and returns its outputs.
Vars call(Graph& into, const Graph& function, std::span<const Var> arguments);

/// A new function with inputs of these types, whose outputs `body` makes. Errors name the call of `parent`.
Graph make_function(const Graph& parent, std::span<const Type> inputs,
                    const std::function<Vars(Graph&, const Vars&)>& body);

std::vector<Type> types_of(std::span<const Var> vars);
std::vector<Type> output_types(const Graph& function);

}  // namespace clkit::graph
