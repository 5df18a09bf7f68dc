#pragma once

#include <algorithm>
#include <functional>

#include "graph/var.hpp"

// A graph as a function from its inputs to its outputs. Transforms replay one graph into another.

namespace clkit::graph {

using Vars = std::vector<Var>;
/// One for each entry of some list.
using Flags = std::vector<bool>;

inline bool any_set(const Flags& flags) { return std::ranges::find(flags, true) != flags.end(); }

/// Adds a node of a function whose inputs have been replaced. If one is now a formula of host numbers, a cast
/// to 64 bits works it out again, as it would have without the function in between.
Var add_replayed(Graph& into, Node node);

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

/// The entries of `values`, which has one for each node of a function, that belong to `ids`.
template <class T, class Ids>
std::vector<T> entries(const std::vector<T>& values, const Ids& ids) {
  std::vector<T> picked;
  picked.reserve(ids.size());
  for (const auto id : ids) picked.push_back(values[id]);
  return picked;
}

/// The nodes of `graph` with these ids.
Vars vars_of(Graph& graph, const auto& ids) {
  Vars vars;
  vars.reserve(ids.size());
  for (const NodeId id : ids) vars.emplace_back(graph, id);
  return vars;
}

std::vector<Type> types_of(std::span<const Var> vars);
std::vector<Type> output_types(const Graph& function);

}  // namespace clkit::graph
