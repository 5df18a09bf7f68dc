#include <clkit/error.hpp>
#include <clkit/tensor/manipulation.hpp>

#include <algorithm>

#include "graph/views.hpp"
#include "tensor/apply.hpp"
#include "tensor/tensor_state.hpp"

namespace clkit {
namespace {

using detail::apply;
using graph::Var;

/// `x` with `times` copies side by side: along `axis`, of all of it if `place` is `axis`, and of each element
/// if `place` is the next axis.
Var copied(Var x, int axis, int place, std::int64_t times) {
  if (times < 0) x.graph().fail<RangeError>("cannot make {} copies", times);
  if (times == 1) return x;
  const Var apart = expand_dims(x, place);
  const Var copies = broadcast_to(apart, graph::with_extent(apart.shape(), place, times));
  return reshape(copies, graph::with_extent(x.shape(), axis, x.extent(axis) * times));
}

Shape common_shape(std::string_view call, const std::vector<Shape>& shapes) {
  Shape common;
  for (const Shape& shape : shapes) {
    const std::optional<Shape> next = graph::broadcast_shape(common, shape);
    if (!next) {
      throw ShapeError(
          detail::text("{}: shapes do not broadcast: {} and {}", call, to_string(common), to_string(shape)));
    }
    common = *next;
  }
  graph::check_extents(call, common);
  return common;
}

}  // namespace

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
    if (!axes.listed()) return reshape(roll(flattened(a), 0, shift), a.shape());
    for (const int axis : checked_axes(a, axes)) a = roll(a, axis, shift);
    return a;
  };
  return apply("roll", formula, x);
}

Tensor roll(const Operand& x, const std::vector<std::int64_t>& shifts, const Axes& axes) {
  const auto formula = [&](Var a) {
    const std::vector<int> along = checked_axes(a, axes);
    if (along.size() != shifts.size()) {
      a.graph().fail<ShapeError>("{} shifts do not match {} axes", shifts.size(), along.size());
    }
    for (std::size_t i = 0; i < along.size(); ++i) a = roll(a, along[i], shifts[i]);
    return a;
  };
  return apply("roll", formula, x);
}

Tensor squeeze(const Operand& x, const Axes& axes) {
  const auto formula = [&](Var a) {
    std::vector<int> dropped = checked_axes(a, axes);
    std::ranges::sort(dropped, std::greater{});
    Shape shape = a.shape();
    for (const int axis : dropped) {
      if (shape[axis] == 1) {
        shape.erase(axis);
      } else if (axes.listed()) {
        a.graph().fail<ShapeError>("axis {} of {} does not have extent 1", axis, a.describe());
      }
    }
    return reshape(a, shape);
  };
  return apply("squeeze", formula, x);
}

Tensor moveaxis(const Operand& x, const Axes& from, const Axes& to) {
  const auto formula = [&](Var a) {
    const std::vector<int> moved = checked_axes(a, from);
    const std::vector<int> places = checked_axes(a, to);
    if (moved.size() != places.size()) {
      a.graph().fail<ShapeError>("{} axes do not match {} places", moved.size(), places.size());
    }
    std::vector<int> order(a.rank(), -1);
    for (std::size_t i = 0; i < moved.size(); ++i) order[places[i]] = moved[i];
    for (const int axis : other_axes(a, moved)) *std::ranges::find(order, -1) = axis;
    return permute(a, order);
  };
  return apply("moveaxis", formula, x);
}

Tensor flip(const Operand& x, const Axes& axes) {
  const auto formula = [&](Var a) {
    for (const int axis : checked_axes(a, axes)) a = slice(a, axis, a.extent(axis) - 1, a.extent(axis), -1);
    return a;
  };
  return apply("flip", formula, x);
}

Tensor repeat(const Operand& x, std::int64_t times, std::optional<std::int64_t> axis) {
  const auto formula = [=](Var a) {
    const int along = axis ? checked_axis(a, *axis) : 0;
    return copied(axis ? a : flattened(a), along, along + 1, times);
  };
  return apply("repeat", formula, x);
}

Tensor tile(const Operand& x, const Shape& times) {
  const auto formula = [&](Var a) {
    while (a.rank() < times.rank()) a = expand_dims(a, 0);
    for (int axis = a.rank() - times.rank(); const std::int64_t count : times) {
      a = copied(a, axis, axis, count);
      ++axis;
    }
    return a;
  };
  return apply("tile", formula, x);
}

Shape broadcast_shapes(const std::vector<Shape>& shapes) { return common_shape("broadcast_shapes", shapes); }

std::vector<Tensor> broadcast_arrays(const std::vector<Tensor>& tensors) {
  constexpr std::string_view call = "broadcast_arrays";
  std::vector<Shape> shapes;
  shapes.reserve(tensors.size());
  for (const Tensor& x : tensors) shapes.push_back(detail::TensorAccess::open(x, call)->type.shape);
  const Shape shape = common_shape(call, shapes);
  std::vector<Tensor> results;
  results.reserve(tensors.size());
  for (const Tensor& x : tensors) results.push_back(broadcast_to(x, shape));
  return results;
}

}  // namespace clkit
