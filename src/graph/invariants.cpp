#include "graph/invariants.hpp"

#include <algorithm>

namespace clkit::graph {
namespace {

Flags varying_nodes(const Scan& scan) {
  Flags varies;
  for (const Node& node : scan.body.nodes) {
    varies.push_back(node.op == Op::input ? node.a == 0 || node.a > std::ssize(scan.constants)
                                          : std::ranges::any_of(node.operands, [&](NodeId operand) {
                                              return varies[operand];
                                            }));
  }
  return varies;
}

/// A broadcast number as one node, which needs no memory.
Var folded(Var x) {
  const Var source = behind_broadcasts(x);
  if (source.id() == x.id() || !is_number(source)) return x;
  return {x.graph(), Node{.op = source.node().op, .type = x.type(), .a = source.node().a}};
}

}  // namespace

Var behind_broadcasts(Var x) {
  while (x.node().op == Op::broadcast || x.node().op == Op::reshape) x = {x.graph(), x.node().operands[0]};
  return x;
}

bool is_elementwise(const Scan& scan) {
  const Flags varies = varying_nodes(scan);
  for (NodeId id = 0; id < scan.body.size(); ++id) {
    const Op op = scan.body[id].op;
    const bool is_allowed =
        info(op).kind == Kind::elementwise || op == Op::input || op == Op::reshape || op == Op::broadcast;
    if (varies[id] && !is_allowed) return false;
  }
  return true;
}

Scan with_invariants_outside(Graph& into, const Scan& scan) {
  const Graph& body = scan.body;
  const Flags varies = varying_nodes(scan);
  const Vars fixed = joined({Vars(1), scan.constants});
  std::vector<NodeId> outside(body.nodes.size());
  Flags is_read(body.nodes.size());
  for (const NodeId output : body.outputs) is_read[output] = true;
  for (NodeId id = 0; id < body.size(); ++id) {
    if (!varies[id]) outside[id] = folded(replay_node(into, body, id, outside, fixed)).id();
    for (const NodeId operand : body[id].operands) is_read[operand] = is_read[operand] || varies[id];
  }

  Scan moved = scan;
  moved.constants.clear();
  for (NodeId id = 0; id < body.size(); ++id) {
    if (!varies[id] && is_read[id] && into[outside[id]].op != Op::constant)
      moved.constants.emplace_back(into, outside[id]);
  }
  moved.body = make_function(body, moved.body_inputs(), [&](Graph& graph, const Vars& inputs) {
    const std::span all{inputs};
    const Vars changing =
        joined({all.first(1), Vars(scan.constants.size()), all.subspan(1 + moved.constants.size())});
    auto passed = inputs.begin() + 1;
    std::vector<NodeId> ids(body.nodes.size());
    for (NodeId id = 0; id < body.size(); ++id) {
      if (varies[id]) {
        ids[id] = replay_node(graph, body, id, ids, changing).id();
      } else if (is_read[id]) {
        ids[id] = into[outside[id]].op == Op::constant ? graph.add(into[outside[id]]) : passed++->id();
      }
    }
    return vars_of(graph, entries(ids, body.outputs));
  });
  return moved;
}

}  // namespace clkit::graph
