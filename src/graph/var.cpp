#include "graph/var.hpp"

#include <clkit/error.hpp>

#include "graph/views.hpp"

namespace clkit::graph {

Type weak_type(const Scalar& value) {
  if (value.holder() == DType::boolean) return {DType::boolean, {}, true};
  if (value.holder() == DType::float64) return {DType::float32, {}, true};
  if (value.fits(DType::int32)) return {DType::int32, {}, true};
  return {value.fits(DType::int64) ? DType::int64 : DType::uint64, {}, true};
}

Var scalar(Graph& graph, const Scalar& value) {
  graph.scalars.push_back(value);
  return {graph, Node{.op = Op::scalar, .type = weak_type(value), .a = std::ssize(graph.scalars) - 1}};
}

Var scalar_beside(Var other, const Scalar& value) {
  Graph& graph = other.graph();
  if (other.weak() || !is_floating(other.dtype())) return scalar(graph, value);
  graph.scalars.push_back(value);
  return {graph, graph.emplace(Op::scalar, other.node().type, Operands{}, 0, graph.scalars.size() - 1)};
}

Var constant(Graph& graph, const Scalar& value) {
  return {graph, Node{.op = Op::constant, .type = weak_type(value), .a = value.bits()}};
}

Var constant(Graph& graph, const Scalar& value, const Type& type) {
  if (!value.fits(type.dtype)) {
    graph.fail<RangeError>("{} does not fit {}", clkit::to_string(value), clkit::to_string(type.dtype));
  }
  // A weak number keeps every digit, since it may yet meet a wider dtype.
  const DType precision = type.weak && is_floating(type.dtype) ? DType::float64 : type.dtype;
  return {graph, Node{.op = Op::constant, .type = type, .a = value.rounded_to(precision).bits()}};
}

Var iota(Graph& graph, const Shape& shape, int axis, DType dtype) {
  Shape line;
  for (int i = 0; i < shape.rank(); ++i) line.push_back(i == axis ? shape[i] : 1);
  return broadcast_to({graph, Node{Op::iota, {dtype, line}}}, shape);
}

DType index_dtype(std::int64_t bound) {
  return Scalar{bound}.fits(DType::int32) ? DType::int32 : DType::int64;
}

Scalar number(Var x) {
  const Node& node = x.node();
  return node.op == Op::scalar ? x.graph().scalars[node.a] : Scalar::from_bits(node.type.dtype, node.a);
}

}  // namespace clkit::graph
