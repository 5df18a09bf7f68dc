#pragma once

#include <clkit/tensor/axes.hpp>

#include "graph/var.hpp"

// Functions here take axes that `checked_axis` or `checked_axes` has made non-negative.

namespace clkit::graph {

/// `shape` with another extent along `axis`.
Shape with_extent(Shape shape, int axis, std::int64_t extent);

/// `axis` as a number from 0, where -1 is the last of `x.rank() + added` axes. Throws ShapeError.
int checked_axis(Var x, std::int64_t axis, int added = 0);

/// Each of `axes` as by `checked_axis`, in the order given. Throws ShapeError if one comes twice.
std::vector<int> checked_axes(Var x, const Axes& axes, int added = 0);

/// The axes of `x` that are not among `axes`.
std::vector<int> other_axes(Var x, const std::vector<int>& axes);

/// The shape that `x` and `y` broadcast to, if there is one.
std::optional<Shape> broadcast_shape(const Shape& x, const Shape& y);

/// The shape that `x` and `y` broadcast to. Throws ShapeError if there is none.
Shape broadcast_shape(Var x, Var y);

/// The same elements in another shape, in which one extent may be -1.
Var reshape(Var x, Shape shape);

/// The elements along one axis, in row-major order.
inline Var flattened(Var x) { return reshape(x, {x.count()}); }

/// `x` repeated to `shape`, by NumPy's rules.
Var broadcast_to(Var x, const Shape& shape);

/// The 1-d `line` along `axis` of `shape`, repeated along the other axes.
Var along_axis(Var line, const Shape& shape, int axis);

/// `x` with a new axis of extent 1.
Var expand_dims(Var x, int axis);

/// `x` with axis `from` at place `to`.
Var move_axis(Var x, int from, int to);

/// `x` with axis `order[i]` at place i.
Var permute(Var x, std::span<const int> order);

/// `count` elements along `axis`, from `start` on, `step` apart. They must exist.
Var slice(Var x, int axis, std::int64_t start, std::int64_t count, std::int64_t step = 1);

/// The inverse of `slice`: `background`, with the elements of `x` at `start + i * step` along `axis`.
Var place(Var x, Var background, int axis, std::int64_t start, std::int64_t step = 1);

/// `parts`, one after the other along `axis`. They have one dtype, and the same extents off that axis.
Var concat(std::span<const Var> parts, int axis);

/// `x` with each element `shift` places later along `axis`, wrapping around.
Var roll(Var x, int axis, std::int64_t shift);

/// The elements along `axis` that `indices` names. Off `axis`, both have the same extents.
/// The indices are int32 or int64, and are clamped. `x` must not be empty unless they are.
Var gather(Var x, Var indices, int axis);

/// `x`, such that every read of it throws RangeError if one of `indices` is outside [-extent, extent).
/// The indices must be int32 or int64.
Var checked(Var x, Var indices, std::int64_t extent);

}  // namespace clkit::graph
