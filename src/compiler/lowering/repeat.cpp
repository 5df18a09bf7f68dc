#include "compiler/lowering/repeat.hpp"

#include <algorithm>

#include "compiler/tuning.hpp"
#include "graph/invariants.hpp"
#include "graph/views.hpp"

namespace clkit::compiler {
namespace {

using graph::Graph;
using graph::Node;
using graph::NodeId;
using graph::Op;
using graph::Scan;
using graph::Var;
using graph::Vars;

bool broadcasts_to(const Shape& shape, const Shape& whole) {
  for (int axis = 1; axis <= shape.rank(); ++axis) {
    if (shape[-axis] != 1 && (axis > whole.rank() || shape[-axis] != whole[-axis])) return false;
  }
  return shape.rank() <= whole.rank();
}

/// A shape that all nodes of an elementwise body broadcast to, such that each element lies over its
/// operands'.
std::optional<Shape> common_shape(const Graph& body) {
  const auto size = [](const Node& node) {
    return std::pair{node.type.shape.count(), node.type.shape.rank()};
  };
  const Shape whole = std::ranges::max_element(body.nodes, {}, size)->type.shape;
  const auto fits = [&](const Node& node) {
    const Shape& after = node.type.shape;
    const Shape& before = node.op == Op::reshape ? body[node.operands[0]].type.shape : after;
    return broadcasts_to(after, whole) && (broadcasts_to(before, after) || broadcasts_to(after, before));
  };
  return whole.count() > 0 && std::ranges::all_of(body.nodes, fits) ? std::optional{whole} : std::nullopt;
}

/// The inverse of broadcasting.
Var first_copy(Var x, const Shape& shape) {
  const int added = x.rank() - shape.rank();
  for (int axis = 0; axis < x.rank(); ++axis) x = slice(x, axis, 0, axis < added ? 1 : shape[axis - added]);
  return reshape(x, shape);
}

Node loop_node(Op op, const Scan& scan, const Shape& whole, std::vector<graph::Type> results = {}) {
  const graph::Details details{.constant_count = std::ssize(scan.constants),
                               .carried_count = std::ssize(scan.carried),
                               .graphs = {scan.body},
                               .results = std::move(results)};
  return {.op = op,
          .type = {DType::boolean, whole},
          .a = scan.length,
          .b = scan.is_reversed ? 1 : 0,
          .details = details};
}

std::optional<Vars> as_repeat(Graph& into, const Scan& scan, const Shape& whole) {
  if (scan.constants.size() + scan.carried.size() > tuning::max_streams / 2) return std::nullopt;
  Node loop = loop_node(Op::repeat, scan, whole);
  for (const Var operand : graph::joined({scan.constants, scan.carried}))
    loop.operands.push_back(broadcast_to(operand, whole).id());
  const NodeId id = into.add(std::move(loop));
  Vars results;
  for (const Var carried : scan.carried) {
    results.emplace_back(into, Node{.op = Op::repeated,
                                    .type = {carried.dtype(), whole},
                                    .operands = {id},
                                    .a = std::ssize(results)});
  }
  return results;
}

/// `x` as one element if it plainly repeats one, or else with an element for each of `whole`.
Var one_or_each(Var x, const Shape& whole) {
  const Var source = behind_broadcasts(x);
  return source.count() == 1 ? source : broadcast_to(x, whole);
}

std::optional<Vars> as_sweep(Graph& into, const Scan& scan, const Shape& whole) {
  std::vector<graph::Type> results = scan.result_types();
  const auto has_plain_rows = [&](const graph::Type& type) {
    return type.shape.count() == scan.length || type.shape.count() == scan.length * whole.count();
  };
  Vars operands = graph::joined({scan.constants, scan.carried});
  if (scan.length < 0 || operands.size() + scan.rows.size() + results.size() > tuning::max_sweep_arrays ||
      !std::ranges::all_of(types_of(scan.rows), has_plain_rows) ||
      !std::ranges::all_of(std::span{results}.subspan(scan.carried.size()), has_plain_rows)) {
    return std::nullopt;
  }
  for (Var& operand : operands) operand = one_or_each(operand, whole);
  for (graph::Type& carried : std::span{results}.first(scan.carried.size())) carried.shape = whole;
  return add_call(into, loop_node(Op::sweep, scan, whole, results), graph::joined({operands, scan.rows}));
}

}  // namespace

std::optional<Vars> inside_one_kernel(Graph& into, const Scan& original) {
  if (original.body.outputs.empty() || !is_elementwise(original)) return std::nullopt;
  const Scan scan = with_invariants_outside(into, original);
  const std::optional<Shape> whole = common_shape(scan.body);
  if (!whole || scan.body.size() > tuning::max_loop_values) return std::nullopt;

  const bool has_rows = !scan.rows.empty() || scan.body.outputs.size() > std::ssize(scan.carried);
  std::optional<Vars> results = has_rows ? std::nullopt : as_repeat(into, scan, *whole);
  if (!results) results = as_sweep(into, scan, *whole);
  for (std::size_t i = 0; results && i < scan.carried.size(); ++i)
    (*results)[i] = first_copy((*results)[i], scan.carried[i].shape());
  return results;
}

}  // namespace clkit::compiler
