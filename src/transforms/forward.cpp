#include <algorithm>
#include <map>

#include "graph/derivatives.hpp"
#include "graph/elementwise.hpp"
#include "transforms/differentiate.hpp"

// Forward mode. A call becomes one of the same kind in which each value that changes is followed by its
// tangent.

namespace clkit::graph {
namespace {

/// Values with their tangents.
struct Duals {
  Vars values, tangents;

  /// Gives every floating-point value a tangent, as the results of a call have.
  [[nodiscard]] Duals completed() const {
    Duals complete = *this;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!tangents[i] && is_floating(values[i].dtype())) complete.tangents[i] = zeros_like(values[i]);
    }
    return complete;
  }

  [[nodiscard]] Vars interleaved() const {
    Vars list;
    for (std::size_t i = 0; i < values.size(); ++i) {
      list.push_back(values[i]);
      if (tangents[i]) list.push_back(tangents[i]);
    }
    return list;
  }
};

/// The inverse of `interleaved`, for a list in which the values that `has_tangent` picks have one.
Duals separated(const Vars& list, const std::function<bool(std::size_t, Var)>& has_tangent) {
  Duals duals;
  for (auto next = list.begin(); next != list.end();) {
    const Var value = *next++;
    duals.tangents.push_back(has_tangent(duals.values.size(), value) ? *next++ : Var{});
    duals.values.push_back(value);
  }
  return duals;
}

Duals separated_results(const Vars& list) {
  return separated(list, [](std::size_t, Var value) { return is_floating(value.dtype()); });
}

/// `function` on interleaved inputs of these types, which have a tangent where `tangents` has one.
Graph with_tangents(const Graph& function, const std::vector<Type>& inputs, const Vars& tangents) {
  return make_function(function, inputs, [&](Graph& graph, const Vars& list) {
    const Duals duals = separated(list, [&](std::size_t i, Var) { return static_cast<bool>(tangents[i]); });
    const auto [outputs, derivatives] = push_forward(graph, function, duals.values, duals.tangents);
    return Duals{outputs, derivatives}.completed().interleaved();
  });
}

Duals forward_scan(Graph& graph, Scan scan, Parts tangents) {
  const Duals constants{scan.constants, tangents.take(scan.constants.size())};
  const Duals carried = Duals{scan.carried, tangents.take(scan.carried.size())}.completed();
  const Duals rows{scan.rows, tangents.rest()};
  scan.constants = constants.interleaved();
  scan.carried = carried.interleaved();
  scan.rows = rows.interleaved();
  scan.body = with_tangents(scan.body, scan.body_inputs(),
                            joined({Vars(1), constants.tangents, carried.tangents, rows.tangents}));
  return separated_results(scan.add_to(graph));
}

Duals forward_while(Graph& graph, WhileLoop loop, Parts tangents) {
  const Duals constants{loop.constants, tangents.take(loop.constants.size())};
  const Duals carried = Duals{loop.carried, tangents.rest()}.completed();
  loop.constants = constants.interleaved();
  loop.carried = carried.interleaved();
  const std::vector<Type> inputs = types_of(joined({loop.constants, loop.carried}));
  const Vars present = joined({constants.tangents, carried.tangents});
  loop.condition = without_dead_nodes(with_tangents(loop.condition, inputs, present));
  loop.body = with_tangents(loop.body, inputs, present);
  return separated_results(loop.add_to(graph));
}

Duals forward_cond(Graph& graph, Cond cond, const Vars& operand_tangents) {
  const Vars tangents{operand_tangents.begin() + 1, operand_tangents.end()};
  cond.arguments = Duals{cond.arguments, tangents}.interleaved();
  for (Graph* branch : {&cond.if_true, &cond.if_false})
    *branch = with_tangents(*branch, types_of(cond.arguments), tangents);
  return separated_results(cond.add_to(graph));
}

Duals forward_custom(Graph& graph, const Node& node, const CustomDerivative& custom, Parts operand_tangents) {
  static_cast<void>(operand_tangents.take(custom.values.size()));
  const Vars tangents = filled(operand_tangents.take(custom.arguments.size()), custom.arguments);
  if (std::ranges::any_of(operand_tangents.rest(), &Var::operator bool)) refuse_derivative(graph, node);

  const Vars values = custom.add_to(graph);
  const Vars fixed = joined({values, custom.arguments, custom.constants});
  if (custom.direction == CustomDerivative::Direction::forward)
    return {values, call(graph, custom.rule, joined({fixed, tangents}))};
  return {values, transposed_rule(graph, custom.rule, fixed, values, tangents)};
}

Duals forward_call(Graph& graph, const Node& node, const Vars& operands, const Vars& tangents) {
  if (std::ranges::none_of(tangents, &Var::operator bool))
    return {add_call(graph, node, operands), Vars(node.details->results.size())};
  switch (node.op) {
    case Op::scan:
      return forward_scan(graph, Scan::of(node, operands), Parts{tangents});
    case Op::while_loop:
      return forward_while(graph, WhileLoop::of(node, operands), Parts{tangents});
    case Op::cond:
      return forward_cond(graph, Cond::of(node, operands), tangents);
    case Op::custom_derivative:
      return forward_custom(graph, node, CustomDerivative::of(node, operands), Parts{tangents});
    default:
      refuse_derivative(graph, node);
  }
}

}  // namespace

Differential push_forward(Graph& into, const Graph& function, const Vars& arguments, const Vars& tangents) {
  std::vector<NodeId> ids(function.nodes.size());
  Vars changes(function.nodes.size());
  std::map<NodeId, Duals> calls;
  for (NodeId id = 0; id < function.size(); ++id) {
    const Node& node = function[id];
    const Vars operands = vars_of(into, entries(ids, node.operands));
    if (node.op == Op::result) {
      const Duals& results = calls.at(node.operands[0]);
      ids[id] = results.values[node.a].id();
      if (is_floating(node.type.dtype)) changes[id] = results.tangents[node.a];
      continue;
    }
    if (node.kind() == Kind::call) {
      calls[id] = forward_call(into, node, operands, entries(changes, node.operands));
      continue;
    }
    const Var y = replay_node(into, function, id, ids, arguments);
    ids[id] = y.id();
    if (!is_floating(node.type.dtype)) continue;
    if (node.op == Op::input) changes[id] = tangents[node.a];
    for (int i = 0; i < node.operands.size(); ++i) {
      accumulate(changes[id],
                 apply_rule(info(node.op).derivative.forward, y, operands, i, changes[node.operands[i]], y));
    }
  }
  return {vars_of(into, entries(ids, function.outputs)), entries(changes, function.outputs)};
}

}  // namespace clkit::graph
