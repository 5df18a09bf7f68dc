#include "compiler/algorithms/algorithms.hpp"

#include <set>

#include "compiler/algorithms/scan.hpp"
#include "compiler/algorithms/scatter.hpp"
#include "compiler/algorithms/sort.hpp"
#include "compiler/simplify.hpp"
#include "graph/elementwise.hpp"
#include "graph/views.hpp"
#include "rises.cl.hpp"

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

/// `x` cut to its first element along `axis` and every later one.
graph::Var first_from(graph::Var x, int axis) {
  for (; axis < x.rank(); ++axis) x = slice(x, axis, 0, 1);
  return x;
}

/// What an integer scan can read for `x`, since it widens elements as it goes.
graph::Var before_widening(graph::Var x) {
  if (x.node().op != graph::Op::cast || !is_integer(x.dtype())) return x;
  const graph::Var source{x.graph(), x.node().operands[0]};
  if (source.weak() || is_floating(source.dtype()) || size_of(source.dtype()) > size_of(x.dtype())) return x;
  return source.dtype() == DType::boolean ? cast(source, DType::uint8) : source;
}

}  // namespace

graph::Node with_lean_operands(graph::Graph& graph, graph::Node node) {
  if (node.op == graph::Op::cumulative_sum || node.op == graph::Op::cumulative_prod) {
    node.operands = {before_widening({graph, node.operands[0]}).id()};
  } else if (node.op == graph::Op::scatter_add) {
    graph::Var base{graph, node.operands[0]};
    graph::Var indices{graph, node.operands[1]};
    if (is_number(base)) base = first_from(base, 0);
    if (repeats_after(indices, node.axis)) indices = first_from(indices, node.axis + 1);
    node.operands = {base.id(), indices.id(), node.operands[2]};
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
  } else if (node.op == graph::Op::rises) {
    const graph::Type& counts = graph[array(0)].type;
    Template kernel{builder, target, {kernels::rises}, usual_group_size(target)};
    kernel.define("T", counts.dtype);
    kernel.launch_items("rises", {array(0), id}, {}, counts.shape.count(), 1);
  } else {
    add_scan(builder, target, node.op, array(0), id, lines);
  }
}

}  // namespace clkit::compiler
