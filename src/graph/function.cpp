#include "graph/function.hpp"

#include "graph/elementwise.hpp"

namespace clkit::graph {

Var add_replayed(Graph& into, Node node) {
  const bool widens_formula = node.op == Op::cast && size_of(node.type.dtype) == 8 &&
                              into[node.operands[0]].type.weak &&
                              into[node.operands[0]].kind() == Kind::elementwise;
  return widens_formula ? cast({into, node.operands[0]}, node.type.dtype) : Var{into, std::move(node)};
}

Var replay_node(Graph& into, const Graph& function, NodeId id, std::span<const NodeId> ids,
                std::span<const Var> arguments) {
  if (function[id].op == Op::input) return arguments[function[id].a];
  Node node = function[id].renumbered(ids);
  if (node.op == Op::scalar) {
    into.scalars.push_back(function.scalars[node.a]);
    node.a = std::ssize(into.scalars) - 1;
  }
  return add_replayed(into, std::move(node));
}

std::vector<NodeId> replay(Graph& into, const Graph& function, std::span<const Var> arguments) {
  std::vector<NodeId> ids;
  ids.reserve(function.nodes.size());
  for (NodeId id = 0; id < function.size(); ++id)
    ids.push_back(replay_node(into, function, id, ids, arguments).id());
  return ids;
}

Vars call(Graph& into, const Graph& function, std::span<const Var> arguments) {
  return vars_of(into, entries(replay(into, function, arguments), function.outputs));
}

Graph make_function(const Graph& parent, std::span<const Type> inputs,
                    const std::function<Vars(Graph&, const Vars&)>& body) {
  Graph function{.call = parent.call, .has_float64 = parent.has_float64};
  Vars arguments;
  for (const Type& type : inputs)
    arguments.emplace_back(function, Node{.op = Op::input, .type = type, .a = std::ssize(arguments)});
  for (const Var output : body(function, arguments)) function.outputs.push_back(output.id());
  return without_dead_nodes(function);
}

std::vector<Type> types_of(std::span<const Var> vars) {
  std::vector<Type> types;
  for (const Var var : vars) types.push_back(var.type());
  return types;
}

std::vector<Type> output_types(const Graph& function) {
  std::vector<Type> types;
  types.reserve(function.outputs.size());
  for (const NodeId output : function.outputs) types.push_back(function[output].type);
  return types;
}

}  // namespace clkit::graph
