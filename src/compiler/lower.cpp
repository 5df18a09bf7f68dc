#include "compiler/lower.hpp"

#include "compiler/algorithms/algorithms.hpp"
#include "graph/elementwise.hpp"
#include "graph/reductions.hpp"

namespace clkit::compiler {
namespace {

using graph::Graph;
using graph::Node;
using graph::NodeId;
using graph::Op;
using graph::Var;

/// One of the indices that are outside [-extent, extent), or the lowest number if there is none.
Var stray_index(Var indices, std::int64_t extent) {
  const std::int64_t lowest = graph::identity(Op::max, indices.dtype()).bits();
  const Var end = constant(indices.graph(), extent);
  const Var is_stray = (indices >= end) | (indices < -extent);
  return reduce(Op::max, where(is_stray, maximum(indices, lowest + 1), lowest), all_axes);
}

}  // namespace

Graph lower(const Graph& graph, std::vector<IndexCheck>& checks) {
  const Graph live = graph::without_dead_nodes(graph);
  Graph lowered{.scalars = live.scalars, .call = live.call, .has_float64 = live.has_float64};
  std::vector<NodeId> ids;
  std::vector<NodeId> flags;
  for (const Node& original : live.nodes) {
    Node node = original.renumbered(ids);
    if (node.op == Op::stop_gradient) {
      ids.push_back(node.operands[0]);
      continue;
    }
    if (node.op != Op::checked) {
      ids.push_back(lowered.add(with_lean_operands(lowered, std::move(node))));
      continue;
    }
    ids.push_back(node.operands[0]);
    const Var indices{lowered, node.operands[1]};
    if (indices.count() == 0) continue;
    flags.push_back(stray_index(indices, node.a).id());
    checks.push_back({0, indices.dtype(), node.a, node.details->text});
  }
  for (const NodeId output : live.outputs) lowered.outputs.push_back(ids[output]);
  lowered.outputs.insert(lowered.outputs.end(), flags.begin(), flags.end());
  return lowered;
}

}  // namespace clkit::compiler
