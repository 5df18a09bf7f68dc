#include "compiler/fusion/facts.hpp"

#include <algorithm>

#include "compiler/tuning.hpp"

namespace clkit::compiler {
namespace {

using Cuts = std::vector<std::int64_t>;

Cuts cuts_of(const Shape& shape) {
  Cuts cuts{1};
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] > 1) cuts.push_back(cuts.back() * shape[axis]);
  }
  return cuts;
}

/// Adds the cuts of `other` if loops can serve both.
void refine(Cuts& cuts, const Cuts& other) {
  if (cuts == other) return;
  Cuts both;
  std::ranges::set_union(cuts, other, std::back_inserter(both));
  const auto clashes = [](std::int64_t inner, std::int64_t outer) { return outer % inner != 0; };
  const bool nests = std::ranges::adjacent_find(both, clashes) == both.end();
  if (nests && std::ssize(both) <= Shape::max_rank + 1) cuts = std::move(both);
}

/// A node's operands, each once.
graph::Operands distinct_operands(const graph::Node& node) {
  graph::Operands distinct;
  for (const graph::NodeId operand : node.operands) {
    if (!std::ranges::contains(distinct, operand)) distinct.push_back(operand);
  }
  return distinct;
}

std::vector<int> count_users(const graph::Graph& graph) {
  std::vector<int> users(graph.nodes.size());
  for (const graph::NodeId output : graph.outputs) ++users[output];
  for (const graph::Node& node : graph.nodes) {
    for (const graph::NodeId operand : distinct_operands(node)) ++users[operand];
  }
  return users;
}

}  // namespace

std::vector<Facts> gather_facts(const graph::Graph& graph) {
  using graph::Kind;
  using graph::NodeId;
  using graph::Op;

  const std::vector<int> users = count_users(graph);
  std::vector<Facts> all(graph.nodes.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const graph::Node& node = graph[id];
    Facts& facts = all[id];
    facts.cuts = cuts_of(node.type.shape);
    facts.instructions = info(node.op).cost;
    if (node.op == Op::input || !fuses(node)) {
      facts.loads = 1;
      facts.footprint = node.type.shape.count();
      continue;
    }
    if (node.op == Op::broadcast) {
      facts.footprint = graph[node.operands[0]].type.shape.count();
      continue;
    }
    for (const NodeId operand : distinct_operands(node)) {
      const Facts& before = all[operand];
      if (node.op == Op::reshape || node.kind() == Kind::elementwise) refine(facts.cuts, before.cuts);
      facts.footprint = std::max(facts.footprint, before.footprint);
      facts.reduction = std::max(facts.reduction, before.reduction);
      if (users[operand] == 1) {
        facts.instructions += before.instructions;
        facts.loads += before.loads;
        facts.long_reduction = std::max(facts.long_reduction, before.long_reduction);
      } else if (!is_pairwise(graph[operand], before)) {
        facts.loads += 1;
      }
    }
    if (node.kind() == Kind::reduction) {
      const std::int64_t extent = graph[node.operands[0]].type.shape[node.axis];
      facts.instructions *= static_cast<double>(extent);
      facts.loads *= static_cast<double>(extent);
      facts.reduction = id;
      facts.long_reduction = extent > tuning::short_reduction ? id : no_node;
    }
  }
  return all;
}

std::vector<std::int64_t> loop_extents(const Facts& facts, std::int64_t least, std::int64_t most) {
  std::vector<std::int64_t> extents;
  for (auto i = std::ssize(facts.cuts) - 1; i > 0; --i) {
    if (facts.cuts[i] <= most && facts.cuts[i] > least) extents.push_back(facts.cuts[i] / facts.cuts[i - 1]);
  }
  return extents;
}

Reduction describe_reduction(const graph::Graph& graph, std::span<const Facts> facts, graph::NodeId id) {
  const graph::Node& node = graph[id];
  const graph::NodeId operand = node.operands[0];
  const Shape& shape = graph[operand].type.shape;
  const std::int64_t stride = graph::stride(shape, node.axis);
  const bool is_compute_bound = is_pairwise(graph[operand], facts[operand]);
  const bool is_large = shape.count() >= std::max(tuning::large_product, 32 * facts[operand].footprint);
  return {loop_extents(facts[operand], stride, stride * shape[node.axis]), is_compute_bound ? 1 : stride,
          is_compute_bound, node.op == graph::Op::sum && is_large};
}

bool is_pairwise(const graph::Node& node, const Facts& facts) {
  return node.type.shape.count() >= 8 * facts.footprint;
}

}  // namespace clkit::compiler
