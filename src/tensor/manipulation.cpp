#include <clkit/error.hpp>
#include <clkit/tensor/manipulation.hpp>

#include <algorithm>

#include "graph/views.hpp"
#include "tensor/apply.hpp"

namespace clkit {

using detail::apply;
using graph::Var;

Tensor reshape(const Operand& x, const Shape& shape) {
  return apply("reshape", [&](Var a) { return reshape(a, shape); }, x);
}

Tensor transpose(const Operand& x) {
  const auto formula = [](Var a) {
    for (int axis = 0; axis < a.rank(); ++axis) a = move_axis(a, a.rank() - 1, axis);
    return a;
  };
  return apply("transpose", formula, x);
}

Tensor permute_dims(const Operand& x, const Axes& order) {
  const auto formula = [&](Var a) {
    const std::vector<int> axes = checked_axes(a, order);
    if (std::ssize(axes) != a.rank())
      a.graph().fail<ShapeError>("{} does not name every axis of {}", to_string(Shape{axes}), a.describe());
    return permute(a, axes);
  };
  return apply("permute_dims", formula, x);
}

Tensor expand_dims(const Operand& x, const Axes& axes) {
  const auto formula = [&](Var a) {
    if (!axes.listed()) a.graph().fail<ShapeError>("the new axes of {} must be listed", a.describe());
    std::vector<int> places = checked_axes(a, axes, axes.listed()->rank());
    std::ranges::sort(places);
    for (const int place : places) a = expand_dims(a, place);
    return a;
  };
  return apply("expand_dims", formula, x);
}

Tensor broadcast_to(const Operand& x, const Shape& shape) {
  return apply("broadcast_to", [&](Var a) { return broadcast_to(a, shape); }, x);
}

Tensor roll(const Operand& x, std::int64_t shift, const Axes& axes) {
  const auto formula = [&](Var a) {
    if (!axes.listed()) return reshape(roll(reshape(a, {a.count()}), 0, shift), a.shape());
    for (const int axis : checked_axes(a, axes)) a = roll(a, axis, shift);
    return a;
  };
  return apply("roll", formula, x);
}

}  // namespace clkit
