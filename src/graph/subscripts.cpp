#include "graph/subscripts.hpp"

#include <clkit/error.hpp>

#include <algorithm>

#include "graph/elementwise.hpp"
#include "graph/indexing.hpp"
#include "graph/views.hpp"

namespace clkit::graph {
namespace {

/// The elements that are picked along one axis.
struct Stretch {
  std::int64_t start;
  std::int64_t count;
  std::int64_t step = 1;
};

/// What subscripts ask of a tensor. Axes that a tensor indexes are left whole.
struct Selection {
  /// One for each axis of the tensor.
  std::vector<Stretch> stretches;
  /// The shape of the picked elements, without the axes that integers drop and with the new ones.
  Shape shape;
  /// The axes of `shape` that tensors index.
  std::vector<int> indexed_axes;
};

template <class... Kinds>
bool is_a(const Subscript& subscript) {
  return (std::holds_alternative<Kinds>(subscript) || ...);
}

Stretch stretch_of(Var x, int axis, const Slice& slice) {
  if (slice.step == 0) x.graph().fail<RangeError>("the slice of axis {} has a step of 0", axis);
  const std::int64_t extent = x.extent(axis);
  // Going backwards, the bounds run from the last element to one before the first.
  const std::int64_t low = slice.step < 0 ? -1 : 0;
  const auto clipped = [&](std::int64_t bound) {
    return std::clamp(bound < 0 ? bound + extent : bound, low, extent + low);
  };
  const std::int64_t start = clipped(slice.start.value_or(slice.step < 0 ? INT64_MAX : INT64_MIN));
  const std::int64_t stop = clipped(slice.stop.value_or(slice.step < 0 ? INT64_MIN : INT64_MAX));
  if (slice.step < 0 ? start <= stop : start >= stop) return {0, 0};
  return {start, (stop - start + (slice.step < 0 ? 1 : -1)) / slice.step + 1, slice.step};
}

Stretch stretch_of(Var x, int axis, std::int64_t index) {
  const std::int64_t extent = x.extent(axis);
  if (index < -extent || index >= extent) {
    x.graph().fail<RangeError>("index {} is outside axis {} of {}", index, axis, x.describe());
  }
  return {index < 0 ? index + extent : index, 1};
}

Selection selection_of(Var x, std::span<const Subscript> subscripts) {
  const auto named = std::ranges::count_if(subscripts, is_a<std::int64_t, Slice, Tensor>);
  if (named > x.rank()) x.graph().fail<ShapeError>("{} subscripts are too many for {}", named, x.describe());
  if (std::ranges::count_if(subscripts, is_a<Ellipsis>) > 1) {
    x.graph().fail<ShapeError>("the subscripts of {} have more than one ellipsis", x.describe());
  }
  Selection selection;
  const auto next_axis = [&] { return static_cast<int>(selection.stretches.size()); };
  const auto keep = [&](const Slice& slice) {
    selection.stretches.push_back(stretch_of(x, next_axis(), slice));
    selection.shape.push_back(selection.stretches.back().count);
  };
  for (const Subscript& subscript : subscripts) {
    if (const auto* index = std::get_if<std::int64_t>(&subscript)) {
      selection.stretches.push_back(stretch_of(x, next_axis(), *index));
    } else if (const auto* slice = std::get_if<Slice>(&subscript)) {
      keep(*slice);
    } else if (is_a<NewAxis>(subscript)) {
      selection.shape.push_back(1);
    } else if (is_a<Ellipsis>(subscript)) {
      for (auto i = named; i < x.rank(); ++i) keep({});
    } else {
      selection.indexed_axes.push_back(selection.shape.rank());
      keep({});
    }
  }
  while (next_axis() < x.rank()) keep({});
  return selection;
}

/// True if nothing stands between the integers and tensors. Their axes then stay in place, or else go first.
bool indices_adjoin(std::span<const Subscript> subscripts) {
  constexpr auto is_index = is_a<std::int64_t, Tensor>;
  const auto first = std::ranges::find_if(subscripts, is_index);
  return std::none_of(std::find_if_not(first, subscripts.end(), is_index), subscripts.end(), is_index);
}

/// The elements whose coordinates along `axes` are in `indices`. The indices' axes go to `place`.
Var picked(Var x, std::span<const int> axes, std::span<const Var> indices, int place) {
  // The indexed axes become one, so that a single gather serves.
  Shape merged = x.shape();
  std::int64_t extent = 1;
  for (const int axis : axes) extent *= x.extent(axis);
  std::vector<AxisIndices> coordinates;
  Var positions;
  for (int i = 0; i < std::ssize(axes); ++i) {
    const std::int64_t along = x.extent(axes[i]);
    const Var at = as_indices(coordinates.emplace_back(indices[i], along).positions(), extent);
    positions = i == 0 ? at : positions * scalar(x.graph(), along) + at;
    merged.erase(axes[i] - i);
    x = move_axis(x, axes[i], place + i);
  }
  merged.insert(place, extent);
  x = take_at(reshape(x, merged), positions, place);
  for (const AxisIndices& coordinate : coordinates) x = coordinate.guard(x);
  return x;
}

}  // namespace

Var subscripted(Var x, std::span<const Subscript> subscripts, std::span<const Var> tensors) {
  const Selection selection = selection_of(x, subscripts);
  for (int axis = 0; const auto [start, count, step] : selection.stretches) {
    x = slice(x, axis++, start, count, step);
  }
  x = reshape(x, selection.shape);
  if (tensors.empty()) return x;
  return picked(x, selection.indexed_axes, tensors,
                indices_adjoin(subscripts) ? selection.indexed_axes[0] : 0);
}

Var assigned(Var x, std::span<const Subscript> subscripts, Var values) {
  const Selection selection = selection_of(x, subscripts);
  if (!selection.indexed_axes.empty()) {
    x.graph().fail<TypeError>(
        "a subscript is a tensor; use where(), dynamic_slice_update() or scatter_add() for that");
  }
  // Each axis narrows the part that is replaced, and the values are put back through the same parts.
  std::vector<Var> parts{x};
  for (int axis = 0; const auto [start, count, step] : selection.stretches) {
    parts.push_back(slice(parts.back(), axis++, start, count, step));
  }
  values = reshape(broadcast_to(values, selection.shape), parts.back().shape());
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    const Stretch& stretch = selection.stretches[axis];
    values = place(values, parts[axis], axis, stretch.start, stretch.step);
  }
  return values;
}

}  // namespace clkit::graph
