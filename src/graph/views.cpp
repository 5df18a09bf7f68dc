#include "graph/views.hpp"

#include <clkit/error.hpp>

#include <algorithm>
#include <ranges>

#include "graph/elementwise.hpp"

namespace clkit::graph {
namespace {

Var view(Op op, Var x, const Shape& shape, int axis = 0, std::int64_t a = 0, std::int64_t b = 0) {
  const Type type{x.dtype(), shape, x.weak()};
  // Every view of a repeated number is that number.
  if (is_number(x)) return {x.graph(), Node{.op = x.node().op, .type = type, .a = x.node().a}};
  return {x.graph(), Node{op, type, {x.id()}, axis, a, b}};
}

/// The extent of `axis` after leading axes of extent 1 have brought `shape` up to `rank`.
std::int64_t aligned_extent(const Shape& shape, int axis, int rank) {
  return axis + shape.rank() < rank ? 1 : shape[axis - rank];
}

}  // namespace

Shape with_extent(Shape shape, int axis, std::int64_t extent) {
  shape[axis] = extent;
  return shape;
}

int checked_axis(Var x, std::int64_t axis, int added) {
  const int rank = x.rank() + added;
  if (axis < -rank || axis >= rank) x.graph().fail<ShapeError>("{} has no axis {}", x.describe(), axis);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> checked_axes(Var x, const Axes& axes, int added) {
  if (!axes.listed()) return std::views::iota(0, x.rank()) | std::ranges::to<std::vector>();
  std::vector<int> checked;
  for (const std::int64_t given : *axes.listed()) {
    const int axis = checked_axis(x, given, added);
    if (std::ranges::contains(checked, axis)) {
      x.graph().fail<ShapeError>("{} names axis {} of {} twice", to_string(*axes.listed()), axis,
                                 x.describe());
    }
    checked.push_back(axis);
  }
  return checked;
}

std::vector<int> other_axes(Var x, const std::vector<int>& axes) {
  std::vector<int> others = checked_axes(x, all_axes);
  std::erase_if(others, [&](int axis) { return std::ranges::contains(axes, axis); });
  return others;
}

std::optional<Shape> broadcast_shape(const Shape& x, const Shape& y) {
  if (y.rank() == 0 || x == y) return x;
  if (x.rank() == 0) return y;
  Shape shape;
  const int rank = std::max(x.rank(), y.rank());
  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t a = aligned_extent(x, axis, rank);
    const std::int64_t b = aligned_extent(y, axis, rank);
    if (a != b && a != 1 && b != 1) return std::nullopt;
    shape.push_back(a == 1 ? b : a);
  }
  return shape;
}

Shape broadcast_shape(Var x, Var y) {
  if (x.rank() == 0 || y.rank() == 0) return (x.rank() == 0 ? y : x).shape();
  const std::optional<Shape> shape = broadcast_shape(x.node().type.shape, y.node().type.shape);
  if (!shape) x.graph().fail<ShapeError>("shapes do not broadcast: {} and {}", x.describe(), y.describe());
  check_extents(x.graph().call, *shape);
  return *shape;
}

Var reshape(Var x, Shape shape) {
  const Shape asked = shape;
  const auto unknown = std::ranges::find(asked, -1) - asked.begin();
  if (unknown < asked.rank()) shape[unknown] = 1;
  check_extents(x.graph().call, shape);
  const bool is_ambiguous = unknown < asked.rank() && shape.count() == 0;
  if (unknown < asked.rank() && !is_ambiguous) shape[unknown] = x.count() / shape.count();
  if (is_ambiguous || shape.count() != x.count()) {
    x.graph().fail<ShapeError>("{} cannot take the shape {}", x.describe(), to_string(asked));
  }
  return shape == x.node().type.shape ? x : view(Op::reshape, x, shape);
}

Var broadcast_to(Var x, const Shape& shape) {
  if (x.node().type.shape == shape) return x;
  check_extents(x.graph().call, shape);
  Shape aligned;
  bool fits = x.rank() <= shape.rank();
  for (int axis = 0; fits && axis < shape.rank(); ++axis) {
    aligned.push_back(aligned_extent(x.node().type.shape, axis, shape.rank()));
    fits = aligned[axis] == 1 || aligned[axis] == shape[axis];
  }
  if (!fits) x.graph().fail<ShapeError>("{} does not broadcast to {}", x.describe(), to_string(shape));
  x = reshape(x, aligned);
  return aligned == shape ? x : view(Op::broadcast, x, shape);
}

Var along_axis(Var line, const Shape& shape, int axis) {
  Shape aligned;
  for (int i = 0; i < shape.rank(); ++i) aligned.push_back(i == axis ? shape[i] : 1);
  return broadcast_to(reshape(line, aligned), shape);
}

Var expand_dims(Var x, int axis) {
  Shape shape = x.shape();
  shape.insert(axis, 1);
  return reshape(x, shape);
}

Var move_axis(Var x, int from, int to) {
  const Shape before = x.shape();
  Shape after = before;
  after.erase(from);
  after.insert(to, before[from]);
  const bool keeps_order = before[from] == 1 || stride(before, from) == stride(after, to);
  return keeps_order ? reshape(x, after) : view(Op::move_axis, x, after, from, to);
}

Var permute(Var x, std::span<const int> order) {
  for (int to = 0; to < x.rank(); ++to) {
    // Axes that are not placed yet stand after those that are, in their first order.
    const auto passed = std::ranges::count_if(order.subspan(to), [&](int axis) { return axis < order[to]; });
    x = move_axis(x, to + static_cast<int>(passed), to);
  }
  return x;
}

Var slice(Var x, int axis, std::int64_t start, std::int64_t count, std::int64_t step) {
  if (count <= 1) step = 1;
  if (count == x.extent(axis) && step == 1) return x;
  return view(Op::slice, x, with_extent(x.shape(), axis, count), axis, start, step);
}

Var place(Var x, Var background, int axis, std::int64_t start, std::int64_t step) {
  const std::int64_t count = x.extent(axis);
  const std::int64_t extent = background.extent(axis);
  if (count == 0) return background;
  if (count == 1) step = 1;
  if (step < 0)
    return place(slice(x, axis, count - 1, count, -1), background, axis, start + (count - 1) * step, -step);
  if (count == extent) return x;

  const Var at = iota(x.graph(), background.shape(), axis, index_dtype(extent));
  // Views of the positions find the places, so no bound is written into the source.
  const Var taken =
      equal(at, view(Op::spread, slice(at, axis, start, count, step), at.shape(), axis, start, step));
  return where(taken, view(Op::spread, x, background.shape(), axis, start, step), background);
}

Var concat(std::span<const Var> parts, int axis) {
  if (parts.size() == 1) return parts[0];
  // Halving keeps the tree shallow, so an element is copied few times where kernels must split.
  const Var head = concat(parts.first(parts.size() / 2), axis);
  const Var tail = concat(parts.subspan(parts.size() / 2), axis);
  if (head.extent(axis) == 0) return tail;
  if (tail.extent(axis) == 0) return head;
  const Shape shape = with_extent(head.shape(), axis, head.extent(axis) + tail.extent(axis));
  check_extents(head.graph().call, shape);
  return place(head, view(Op::spread, tail, shape, axis, head.extent(axis), 1), axis, 0);
}

Var roll(Var x, int axis, std::int64_t shift) {
  const std::int64_t extent = x.extent(axis);
  if (extent == 0 || shift % extent == 0) return x;
  return view(Op::roll, x, x.shape(), axis, (extent - shift % extent) % extent);
}

Var gather(Var x, Var indices, int axis) {
  return {x.graph(), Node{Op::gather, {x.dtype(), indices.shape()}, {x.id(), indices.id()}, axis}};
}

Var checked(Var x, Var indices, std::int64_t extent) {
  const Details details{std::string{x.graph().call}};
  return {x.graph(), Node{.op = Op::checked,
                          .type = x.type(),
                          .operands = {x.id(), indices.id()},
                          .a = extent,
                          .details = details}};
}

}  // namespace clkit::graph
