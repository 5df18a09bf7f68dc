#include "compiler/fusion/view_index.hpp"

namespace clkit::compiler {
namespace {

Index before_broadcast(IndexSpace& space, Index index, const Shape& from, Shape to) {
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (from[axis] == to[axis]) continue;
    index = around_axis(space, index, to, axis).with({}, 1);
    to[axis] = 1;
  }
  return index;
}

Index before_move(IndexSpace& space, const Index& index, const graph::Node& view, const Shape& from) {
  const AroundAxis moved = around_axis(space, index, view.type.shape, static_cast<int>(view.a));
  const std::int64_t stride = graph::stride(from, view.axis);
  const auto [outer, inner] = space.divide(moved.with({}, 1), stride);
  return AroundAxis{outer, {}, inner, stride}.with(moved.along, from[view.axis]);
}

}  // namespace

AroundAxis around_axis(IndexSpace& space, const Index& index, const Shape& shape, int axis) {
  const std::int64_t stride = graph::stride(shape, axis);
  const auto [upper, inner] = space.divide(index, stride);
  // An index always lies inside its array, even where its range cannot show it.
  if (shape[axis] * stride == shape.count()) return {{}, upper, inner, stride};
  const auto [outer, along] = space.divide(upper, shape[axis]);
  return {outer, along, inner, stride};
}

Index operand_index(IndexSpace& space, const graph::Node& view, const Shape& operand, const Index& index) {
  using graph::Op;
  if (view.op == Op::reshape) return index;
  if (view.op == Op::broadcast) return before_broadcast(space, index, operand, view.type.shape);
  if (view.op == Op::move_axis) return before_move(space, index, view, operand);

  const AroundAxis place = around_axis(space, index, view.type.shape, view.axis);
  const std::int64_t extent = operand[view.axis];
  if (view.op == Op::slice) return place.with(place.along * view.b + view.a, extent);
  if (view.op == Op::roll) return place.with(space.divide(place.along + view.a, extent).remainder, extent);
  const Index offset = space.clamp(place.along + -view.a, (extent - 1) * view.b + 1);
  return place.with(space.divide(offset, view.b).quotient, extent);
}

}  // namespace clkit::compiler
