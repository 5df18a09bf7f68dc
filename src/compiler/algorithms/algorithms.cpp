#include "compiler/algorithms/algorithms.hpp"

#include <set>

#include "compiler/algorithms/scan.hpp"
#include "compiler/algorithms/scatter.hpp"
#include "compiler/algorithms/sort.hpp"
#include "compiler/simplify.hpp"
#include "graph/views.hpp"

namespace clkit::compiler {
namespace {

/// True if `x` plainly does not change along the axes after `axis`.
bool repeats_after(graph::Var x, int axis) {
  std::set<graph::NodeId> open{x.id()};
  while (!open.empty()) {
    const graph::Var next{x.graph(), open.extract(std::prev(open.end())).value()};
    const graph::Node& node = next.node();
    if (is_number(next) || graph::stride(node.type.shape, axis) == 1) continue;
    if (node.op != graph::Op::broadcast && node.kind() != graph::Kind::elementwise) return false;
    open.insert(node.operands.begin(), node.operands.end());
  }
  return true;
}

}  // namespace

graph::Node with_lean_operands(graph::Graph& graph, graph::Node node) {
  if (node.op == graph::Op::scatter_add && repeats_after({graph, node.operands[1]}, node.axis)) {
    graph::Var indices{graph, node.operands[1]};
    for (int later = node.axis + 1; later < indices.rank(); ++later) indices = slice(indices, later, 0, 1);
    node.operands = {node.operands[0], indices.id(), node.operands[2]};
  }
  return node;
}

void add_algorithm(PlanBuilder& builder, const graph::Graph& graph, graph::NodeId id, const Target& target) {
  const graph::Node& node = graph[id];
  const auto array = [&](int operand) { return under_reshape(graph, node.operands[operand]); };
  const Lines lines = Lines::along(node.type.shape, node.axis);
  if (node.op == graph::Op::scatter_add) {
    const Lines updates = Lines::along(graph[node.operands[2]].type.shape, node.axis);
    add_scatter(builder, target, {array(0), array(1), array(2), id, updates, lines.length});
  } else if (node.op == graph::Op::sort || node.op == graph::Op::argsort) {
    SortJob job{.input = array(0),
                .rows = lines.outer,
                .length = lines.length,
                .bits = 8 * static_cast<int>(size_of(graph[array(0)].type.dtype)),
                .is_descending = node.a == 1};
    (node.op == graph::Op::sort ? job.sorted : job.order) = id;
    add_sort(builder, target, job);
  } else {
    add_scan(builder, target, node.op, array(0), id, lines);
  }
}

}  // namespace clkit::compiler
