#include "graph/elementwise.hpp"

#include <clkit/error.hpp>

#include <map>
#include <utility>

#include "graph/views.hpp"

namespace clkit::graph {
namespace {

/// Booleans, then integers, then floating point. A weak value can only raise a tensor to a later family.
int family(DType dtype) { return is_floating(dtype) ? 2 : is_integer(dtype) ? 1 : 0; }

DType floating_for(const Graph& graph, DType dtype) {
  if (is_floating(dtype)) return dtype;
  return size_of(dtype) == 8 && graph.has_float64 ? DType::float64 : DType::float32;
}

/// The dtype in which `op` works on operands that promote to `dtype`.
DType working_dtype(const Graph& graph, Op op, DType dtype) {
  switch (info(op).typing) {
    case Typing::numeric:
      return dtype == DType::boolean ? DType::int32 : dtype;
    case Typing::floating:
      return floating_for(graph, dtype);
    case Typing::bitwise:
      if (is_floating(dtype)) graph.fail<TypeError>("needs integers or booleans, not {}", to_string(dtype));
      return dtype;
    default:
      return dtype;
  }
}

/// True in the commonest case: maths on floats, whose result has the operands' type.
bool needs_no_conversion(Op op, const Type& type) {
  const Typing typing = info(op).typing;
  return is_floating(type.dtype) && !type.weak && typing != Typing::comparison && typing != Typing::bitwise;
}

Var converted(Var x, const Type& type);

/// A formula of host numbers, worked out again in 64 bits: `(1 - rate) * doubles` must keep every digit.
Var in_64_bits(Var x, DType dtype) {
  Graph& graph = x.graph();
  const DType narrow = x.dtype();
  const auto is_step = [&](const Node& node) {
    return node.kind() == Kind::elementwise && node.op != Op::cast && node.op != Op::bitcast &&
           node.type.dtype == narrow;
  };
  std::map<NodeId, NodeId> wide{{x.id(), x.id()}};
  for (auto entry = wide.rbegin(); entry != wide.rend(); ++entry) {
    if (!is_step(graph[entry->first])) continue;
    for (const NodeId operand : graph[entry->first].operands) wide.emplace(operand, operand);
  }
  for (auto& [id, widened_id] : wide) {
    Node node = graph[id];
    if (node.type.dtype != narrow) continue;  // a condition
    const bool is_rebuilt = is_step(node);
    node.type.dtype = dtype;
    const Operands operands = std::exchange(node.operands, {});
    for (const NodeId operand : operands) node.operands.push_back(is_rebuilt ? wide[operand] : operand);
    widened_id = is_rebuilt               ? graph.add(node)
                 : is_number({graph, id}) ? converted({graph, id}, node.type).id()
                                          : graph.add({Op::cast, node.type, {id}});
  }
  return {graph, wide[x.id()]};
}

/// `x` in the dtype and shape of `type`. A host number stays one node, and is rounded once.
Var converted(Var x, const Type& type) {
  if (!x.weak() && x.dtype() == type.dtype) return broadcast_to(x, type.shape);
  Graph& graph = x.graph();
  if (is_number(x) && x.weak()) {
    const Scalar value = number(x);
    if (x.node().op == Op::constant || !value.fits(type.dtype)) return constant(graph, value, type);
    return {graph, Node{.op = Op::scalar, .type = type, .a = x.node().a}};
  }
  if (x.weak() && size_of(x.dtype()) == 4 && size_of(type.dtype) == 8 &&
      family(x.dtype()) == family(type.dtype)) {
    x = in_64_bits(x, is_floating(type.dtype) ? DType::float64 : DType::int64);
  }
  if (x.dtype() != type.dtype) x = {graph, Node{Op::cast, {type.dtype, x.shape(), type.weak}, {x.id()}}};
  return broadcast_to(x, type.shape);
}

/// True if `x` is a host number that does not fit `dtype`, or stands for one that may not.
bool is_number_outside(Var x, DType dtype) {
  if (!x.weak()) return false;
  return is_number(x) ? !number(x).fits(dtype)
                      : is_integer(x.dtype()) && is_integer(dtype) && size_of(dtype) < 8;
}

}  // namespace

DType promoted_dtype(Var x, Var y) {
  if (x.weak() == y.weak()) {
    const DType dtype = result_type(x.dtype(), y.dtype());
    const bool both_integers = is_integer(x.dtype()) && is_integer(y.dtype());
    return both_integers && is_floating(dtype) ? floating_for(x.graph(), DType::uint64) : dtype;
  }
  const DType weak = (x.weak() ? x : y).dtype();
  const DType strong = (x.weak() ? y : x).dtype();
  if (family(weak) <= family(strong)) return strong;
  return is_floating(weak) ? floating_for(x.graph(), strong) : weak;
}

DType floating_dtype(Var x) { return floating_for(x.graph(), x.dtype()); }

Var cast(Var x, DType dtype) {
  const Type type{dtype, x.shape()};
  const Var result = converted(x, type);
  return result.weak() ? Var{x.graph(), Node{Op::cast, type, {result.id()}}} : result;
}

Var stored_in(Var x, Var target) {
  if (promoted_dtype(x, target) != target.dtype()) {
    x.graph().fail<TypeError>("{} does not fit the dtype of {}; convert it with astype()", x.describe(),
                              target.describe());
  }
  return cast(x, target.dtype());
}

Var wide_float(Var x) { return widened(cast(x, floating_dtype(x))); }

Var bitcast(Var x, DType dtype) {
  if (x.dtype() == dtype) return x;
  if (size_of(x.dtype()) != size_of(dtype) || x.dtype() == DType::boolean || dtype == DType::boolean) {
    x.graph().fail<TypeError>("the bits of {} cannot be read as {}", x.describe(), to_string(dtype));
  }
  return {x.graph(), Node{Op::bitcast, {dtype, x.shape()}, {x.id()}}};
}

Var widened(Var x) { return is_floating(x.dtype()) && size_of(x.dtype()) == 2 ? cast(x, DType::float32) : x; }

Var elementwise(Op op, Var x) {
  if (needs_no_conversion(op, x.node().type))
    return {x.graph(), x.graph().emplace(op, x.node().type, Operands{x.id()})};
  if (info(op).typing == Typing::whole && !is_floating(x.dtype())) return x;
  Type type = x.type();
  type.dtype = working_dtype(x.graph(), op, type.dtype);
  const NodeId operand = converted(x, type).id();
  if (info(op).typing == Typing::comparison) type.dtype = DType::boolean;
  return {x.graph(), Node{op, type, {operand}}};
}

Var elementwise(Op op, Var x, Var y) {
  if (const Type& type = x.node().type; needs_no_conversion(op, type) && type == y.node().type)
    return {x.graph(), x.graph().emplace(op, type, Operands{x.id(), y.id()})};
  Type type{working_dtype(x.graph(), op, promoted_dtype(x, y)), broadcast_shape(x, y), x.weak() && y.weak()};
  const bool compares = info(op).typing == Typing::comparison;
  if (compares && (is_number_outside(x, type.dtype) || is_number_outside(y, type.dtype))) {
    type.dtype = result_type(x.dtype(), y.dtype());  // `bytes < 300` has an answer
  }
  if (op == Op::add && type.dtype == DType::boolean) op = Op::bitwise_or;
  Operands operands{converted(x, type).id(), converted(y, type).id()};
  if (compares) type.dtype = DType::boolean;
  return {x.graph(), Node{op, std::move(type), std::move(operands)}};
}

Var where(Var condition, Var x, Var y) {
  Type type{promoted_dtype(x, y), broadcast_shape(x, y), x.weak() && y.weak()};
  type.shape = broadcast_shape(condition, broadcast_to(x, type.shape));
  const NodeId mask = converted(condition, {DType::boolean, type.shape}).id();
  return {x.graph(), Node{Op::select, type, {mask, converted(x, type).id(), converted(y, type).id()}}};
}

}  // namespace clkit::graph
