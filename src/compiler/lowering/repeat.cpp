#include "compiler/lowering/repeat.hpp"

#include <algorithm>

#include "compiler/tuning.hpp"
#include "graph/views.hpp"

namespace clkit::compiler {
namespace {

using graph::Graph;
using graph::Node;
using graph::NodeId;
using graph::Op;
using graph::Var;
using graph::Vars;

bool broadcasts_to(const Shape& shape, const Shape& whole) {
  for (int axis = 1; axis <= shape.rank(); ++axis) {
    if (shape[-axis] != 1 && (axis > whole.rank() || shape[-axis] != whole[-axis])) return false;
  }
  return shape.rank() <= whole.rank();
}

/// True if each element of a node lies over its operands' when all are broadcast to one shape.
bool keeps_places(const Graph& body, const Node& node) {
  if (node.op != Op::reshape)
    return node.op == Op::input || node.op == Op::broadcast || node.kind() == graph::Kind::elementwise;
  const Shape& before = body[node.operands[0]].type.shape;
  return broadcasts_to(before, node.type.shape) || broadcasts_to(node.type.shape, before);
}

/// The inverse of broadcasting.
Var first_copy(Var x, const Shape& shape) {
  const int added = x.rank() - shape.rank();
  for (int axis = 0; axis < x.rank(); ++axis) x = slice(x, axis, 0, axis < added ? 1 : shape[axis - added]);
  return reshape(x, shape);
}

}  // namespace

std::optional<Vars> as_repeat(Graph& into, const graph::Scan& scan) {
  const Graph& body = scan.body;
  if (!scan.rows.empty() || scan.carried.empty() || body.outputs.size() != scan.carried.size())
    return std::nullopt;
  const Shape whole =
      std::ranges::max(scan.carried, {}, [](Var x) { return std::pair{x.count(), x.rank()}; }).shape();
  const auto first_carried = 1 + std::ssize(scan.constants);
  if (!std::ranges::all_of(scan.carried,
                           [&](Var x) { return x.count() > 0 && broadcasts_to(x.shape(), whole); }))
    return std::nullopt;

  // What does not vary is computed ahead of the loop, by any ops.
  const Vars arguments = graph::joined({Vars(1), scan.constants});
  std::vector<bool> varies(body.nodes.size());
  std::vector<NodeId> outside(body.nodes.size());
  for (NodeId id = 0; id < body.size(); ++id) {
    const Node& node = body[id];
    varies[id] = node.op == Op::input
                     ? node.a == 0 || node.a >= first_carried
                     : std::ranges::any_of(node.operands, [&](NodeId operand) { return varies[operand]; });
    if (varies[id] && !(keeps_places(body, node) && broadcasts_to(node.type.shape, whole)))
      return std::nullopt;
    if (!varies[id]) outside[id] = replay_node(into, body, id, outside, arguments).id();
  }

  Graph step;
  Vars operands;
  std::vector<NodeId> inside(body.nodes.size(), -1);
  const auto bring_in = [&](NodeId id) {
    if (inside[id] >= 0) return;
    const Var value{into, outside[id]};
    const bool is_constant = value.node().op == Op::constant;
    if (!is_constant) operands.push_back(broadcast_to(value, whole));
    inside[id] = step.add(
        is_constant ? value.node() : Node{.op = Op::input, .type = value.type(), .a = std::ssize(operands)});
  };
  for (NodeId id = 0; id < body.size(); ++id) {
    if (!varies[id]) continue;
    std::ranges::for_each(body[id].operands, bring_in);
    Node node = body[id].renumbered(inside);
    if (node.op == Op::input && node.a > 0)
      node.a = first_carried - node.a - 1;  // negative until their place is known
    inside[id] = node.kind() == graph::Kind::view ? node.operands[0] : step.add(std::move(node));
  }
  std::ranges::for_each(body.outputs, bring_in);
  step.outputs = graph::entries(inside, body.outputs);
  for (Node& node : step.nodes) {
    if (node.op == Op::input && node.a < 0) node.a = std::ssize(operands) - node.a;
  }
  for (const Var carried : scan.carried) operands.push_back(broadcast_to(carried, whole));
  if (std::ssize(operands) > tuning::max_streams / 2 || step.size() > tuning::max_values) return std::nullopt;

  Node loop{.op = Op::repeat,
            .type = {DType::boolean, whole},
            .a = scan.length,
            .b = scan.is_reversed ? 1 : 0,
            .details = graph::Details{.graphs = {step}}};
  for (const Var operand : operands) loop.operands.push_back(operand.id());
  const NodeId id = into.add(std::move(loop));
  Vars results;
  for (const Var carried : scan.carried) {
    const Var each{into, Node{.op = Op::repeated,
                              .type = {carried.dtype(), whole},
                              .operands = {id},
                              .a = std::ssize(results)}};
    results.push_back(first_copy(each, carried.shape()));
  }
  return results;
}

}  // namespace clkit::compiler
