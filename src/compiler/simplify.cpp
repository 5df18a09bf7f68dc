#include "compiler/simplify.hpp"

#include <unordered_map>

namespace clkit::compiler {
namespace {

using graph::Graph;
using graph::Node;
using graph::NodeId;
using graph::Op;

/// A weak number is rounded once, straight to the dtype that it meets.
void fold_cast(Node& cast, const Node& operand) {
  if (operand.op == Op::scalar) cast = {.op = Op::scalar, .type = cast.type, .a = operand.a};
  const Scalar value = Scalar::from_bits(operand.type.dtype, operand.a);
  if (operand.op == Op::constant && value.fits(cast.type.dtype)) {
    cast = {.op = Op::constant, .type = cast.type, .a = value.rounded_to(cast.type.dtype).bits()};
  }
}

Graph merge_repeats(const Graph& graph) {
  Graph merged;
  std::vector<NodeId> ids;
  std::unordered_map<Node, NodeId, graph::MemberHash> known;
  for (const Node& original : graph.nodes) {
    Node node = original.renumbered(ids);
    if (node.op == Op::cast && graph[original.operands[0]].type.weak)
      fold_cast(node, merged[node.operands[0]]);
    node.type.weak = false;
    if (node.op == Op::reshape) node.operands = {under_reshape(merged, node.operands[0])};
    const bool may_change_nothing = node.op == Op::reshape || node.op == Op::cast;
    if (may_change_nothing && merged[node.operands[0]].type == node.type) {
      ids.push_back(node.operands[0]);
      continue;
    }
    const auto [entry, is_new] = known.try_emplace(node, merged.size());
    if (is_new) merged.add(std::move(node));
    ids.push_back(entry->second);
  }
  for (const NodeId output : graph.outputs) merged.outputs.push_back(under_reshape(merged, ids[output]));
  return merged;
}

}  // namespace

Graph simplify(const Graph& graph) { return graph::without_dead_nodes(merge_repeats(graph)); }

}  // namespace clkit::compiler
