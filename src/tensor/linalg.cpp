#include <clkit/error.hpp>
#include <clkit/tensor/linalg.hpp>

#include <algorithm>

#include "graph/elementwise.hpp"
#include "graph/reductions.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"

namespace clkit {
namespace {

using detail::apply;
using graph::Op;
using graph::Var;

/// The sum of `x * y` along `axis`, which counts from the end.
Var contract(Var x, Var y, int axis) {
  const DType dtype = promoted_dtype(x, y);
  const Var left = widened(cast(x, dtype));
  const Var products = left * widened(cast(y, dtype));
  return dtype == DType::boolean ? any_of(products, axis) : cast(reduce(Op::sum, products, axis), dtype);
}

/// The product of stacks of matrices, whose shapes are known to fit.
Var multiply_matrices(Var x, Var y) {
  return contract(expand_dims(x, x.rank()), expand_dims(y, y.rank() - 2), -2);
}

[[noreturn]] void refuse_pair(std::string_view reason, Var x, Var y) {
  x.graph().fail<ShapeError>("{}: {} and {}", reason, x.describe(), y.describe());
}

/// True if the axes before the last `inner` of each operand broadcast.
bool stacks_broadcast(Var x, Var y, int inner) {
  for (int axis = -inner - 1; axis >= -std::min(x.rank(), y.rank()); --axis) {
    if (x.extent(axis) != y.extent(axis) && x.extent(axis) != 1 && y.extent(axis) != 1) return false;
  }
  return true;
}

Var matrix_product(Var x, Var y) {
  if (x.rank() == 0 || y.rank() == 0) refuse_pair("each operand needs an axis", x, y);
  if (x.extent(-1) != y.extent(y.rank() == 1 ? 0 : -2)) refuse_pair("inner sizes differ", x, y);
  if (!stacks_broadcast(x, y, 2)) refuse_pair("the stacks do not broadcast", x, y);
  if (y.rank() == 1) return contract(x, y, -1);
  return x.rank() == 1 ? contract(expand_dims(x, 1), y, -2) : multiply_matrices(x, y);
}

Shape extents_along(Var x, const std::vector<int>& axes) {
  Shape extents;
  for (const int axis : axes) extents.push_back(x.extent(axis));
  return extents;
}

Var as_matrix(Var x, const std::vector<int>& row_axes, const std::vector<int>& column_axes) {
  std::vector<int> order = row_axes;
  order.append_range(column_axes);
  return reshape(permute(x, order),
                 {extents_along(x, row_axes).count(), extents_along(x, column_axes).count()});
}

Var tensor_product(Var x, Var y, const Axes& x_axes, const Axes& y_axes) {
  const std::vector<int> x_inner = checked_axes(x, x_axes);
  const std::vector<int> y_inner = checked_axes(y, y_axes);
  if (extents_along(x, x_inner) != extents_along(y, y_inner)) {
    x.graph().fail<ShapeError>("inner sizes differ: axes {} of {} and axes {} of {}",
                               to_string(Shape{x_inner}), x.describe(), to_string(Shape{y_inner}),
                               y.describe());
  }
  const std::vector<int> x_outer = other_axes(x, x_inner);
  const std::vector<int> y_outer = other_axes(y, y_inner);
  Shape shape = extents_along(x, x_outer);
  for (const int axis : y_outer) shape.push_back(y.extent(axis));
  const Var left = as_matrix(x, x_outer, x_inner);
  return reshape(multiply_matrices(left, as_matrix(y, y_inner, y_outer)), shape);
}

}  // namespace

Tensor matmul(const Operand& x, const Operand& y) { return apply("matmul", matrix_product, x, y); }

Tensor matrix_transpose(const Operand& x) {
  const auto formula = [](Var a) { return move_axis(a, checked_axis(a, -2), a.rank() - 1); };
  return apply("matrix_transpose", formula, x);
}

Tensor tensordot(const Operand& x, const Operand& y, int count) {
  const auto formula = [=](Var a, Var b) {
    if (count < 0 || count > std::min(a.rank(), b.rank())) {
      refuse_pair(detail::text("cannot sum over {} axes", count), a, b);
    }
    Shape last;
    Shape first;
    for (int axis = 0; axis < count; ++axis) {
      last.push_back(axis - count);
      first.push_back(axis);
    }
    return tensor_product(a, b, last, first);
  };
  return apply("tensordot", formula, x, y);
}

Tensor tensordot(const Operand& x, const Operand& y, const Axes& x_axes, const Axes& y_axes) {
  return apply("tensordot", [&](Var a, Var b) { return tensor_product(a, b, x_axes, y_axes); }, x, y);
}

Tensor vecdot(const Operand& x, const Operand& y, std::int64_t axis) {
  const auto formula = [=](Var a, Var b) {
    const Var left = move_axis(a, checked_axis(a, axis), a.rank() - 1);
    const Var right = move_axis(b, checked_axis(b, axis), b.rank() - 1);
    if (left.extent(-1) != right.extent(-1)) refuse_pair("the vectors' lengths differ", a, b);
    if (!stacks_broadcast(left, right, 1)) refuse_pair("the stacks do not broadcast", a, b);
    return contract(left, right, -1);
  };
  return apply("vecdot", formula, x, y);
}

}  // namespace clkit
