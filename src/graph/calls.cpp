#include "graph/calls.hpp"

#include "graph/invariants.hpp"

namespace clkit::graph {
namespace {

std::vector<Type> strong_types(std::vector<Type> types) {
  for (Type& type : types) type.weak = false;
  return types;
}

/// Drops from `operands`, which are the inputs of `function` from `first` on, those that it does not read.
void drop_unread(Graph& function, Vars& operands, std::int64_t first) {
  std::vector<std::int64_t> places(operands.size() + 1);
  const auto end = first + std::ssize(operands);
  for (const Node& node : function.nodes) {
    if (node.op == Op::input && node.a >= first && node.a < end) places[node.a - first + 1] = 1;
  }
  Vars read;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (places[i + 1] == 1) read.push_back(operands[i]);
    places[i + 1] += places[i];
  }
  for (Node& node : function.nodes) {
    if (node.op == Op::input && node.a >= first)
      node.a = node.a < end ? first + places[node.a - first] : node.a - end + first + places.back();
  }
  operands = std::move(read);
}

}  // namespace

Scan Scan::of(const Node& node, const Vars& operands) {
  Parts parts{operands};
  const Details& details = *node.details;
  return {details.graphs[0],
          parts.take(details.constant_count),
          parts.take(details.carried_count),
          parts.rest(),
          node.a,
          node.b != 0};
}

Vars Scan::add_to(Graph& graph) const {
  Scan lean = *this;
  lean.body = without_dead_nodes(body);
  if (is_elementwise(lean)) lean = with_invariants_outside(graph, lean);
  drop_unread(lean.body, lean.rows, 1 + std::ssize(lean.constants) + std::ssize(carried));
  drop_unread(lean.body, lean.constants, 1);
  const Details details{.constant_count = std::ssize(lean.constants),
                        .carried_count = std::ssize(carried),
                        .graphs = {lean.body},
                        .results = result_types()};
  return add_call(graph, {.op = Op::scan, .a = length, .b = is_reversed ? 1 : 0, .details = details},
                  joined({lean.constants, carried, lean.rows}));
}

std::vector<Type> Scan::body_inputs() const {
  std::vector<Type> types = types_of(joined({constants, carried, rows}));
  for (Type& row : std::span{types}.last(rows.size())) row.shape.erase(0);
  types.insert(types.begin(), Type{DType::int32});
  return types;
}

std::vector<Type> Scan::result_types() const {
  std::vector<Type> results = strong_types(output_types(body));
  for (Type& stacked : std::span{results}.subspan(carried.size())) {
    stacked.shape.insert(0, length);
    check_extents(body.call, stacked.shape);
  }
  return results;
}

WhileLoop WhileLoop::of(const Node& node, const Vars& operands) {
  Parts parts{operands};
  return {node.details->graphs[0], node.details->graphs[1], parts.take(node.a), parts.rest(), node.b != 0};
}

Vars WhileLoop::add_to(Graph& graph) const {
  const Details details{.graphs = {condition, body}, .results = strong_types(output_types(body))};
  return add_call(
      graph, {.op = Op::while_loop, .a = std::ssize(constants), .b = is_counted ? 1 : 0, .details = details},
      joined({constants, carried}));
}

Cond Cond::of(const Node& node, const Vars& operands) {
  return {
      node.details->graphs[0], node.details->graphs[1], operands[0], {operands.begin() + 1, operands.end()}};
}

Vars Cond::add_to(Graph& graph) const {
  const Details details{.graphs = {if_true, if_false}, .results = strong_types(output_types(if_true))};
  return add_call(graph, {.op = Op::cond, .details = details}, joined({{&condition, 1}, arguments}));
}

CustomDerivative CustomDerivative::of(const Node& node, const Vars& operands) {
  Parts parts{operands};
  return {node.details->graphs[0], static_cast<Direction>(node.b), parts.take(node.details->results.size()),
          parts.take(node.a), parts.rest()};
}

Vars CustomDerivative::add_to(Graph& graph) const {
  const Details details{.graphs = {rule}, .results = types_of(values)};
  const Node node{.op = Op::custom_derivative,
                  .a = std::ssize(arguments),
                  .b = static_cast<int>(direction),
                  .details = details};
  return add_call(graph, node, joined({values, arguments, constants}));
}

KernelLaunch KernelLaunch::of(const Details& details) {
  auto next = details.numbers.begin();
  KernelLaunch launch{.zeroes_results = *next++ != 0};
  for (std::vector<std::int64_t>* sizes : {&launch.global, &launch.local}) {
    sizes->assign(next + 1, next + 1 + *next);
    next += 1 + *next;
  }
  for (; next != details.numbers.end(); next += 2)
    launch.numbers.push_back(Scalar::from_bits(static_cast<DType>(next[0]), next[1]));
  return launch;
}

std::vector<std::int64_t> KernelLaunch::encoded() const {
  std::vector<std::int64_t> code{zeroes_results ? 1 : 0};
  for (const std::vector<std::int64_t>& sizes : {global, local}) {
    code.push_back(std::ssize(sizes));
    code.append_range(sizes);
  }
  for (const Scalar& number : numbers)
    code.insert(code.end(), {static_cast<std::int64_t>(number.holder()), number.bits()});
  return code;
}

Vars add_call(Graph& graph, Node node, const Vars& operands) {
  const SharedDetails details = node.details;
  node.operands = {};
  for (const Var operand : operands) node.operands.push_back(operand.id());
  const NodeId call = graph.add(std::move(node));
  Vars results;
  for (const Type& type : details->results) {
    results.emplace_back(graph,
                         Node{.op = Op::result, .type = type, .operands = {call}, .a = std::ssize(results)});
  }
  return results;
}

Vars joined(std::initializer_list<std::span<const Var>> lists) {
  Vars all;
  for (const std::span<const Var> list : lists) all.append_range(list);
  return all;
}

}  // namespace clkit::graph
