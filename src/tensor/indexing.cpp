#include <clkit/error.hpp>
#include <clkit/tensor/indexing.hpp>

#include <algorithm>

#include "graph/elementwise.hpp"
#include "graph/indexing.hpp"
#include "graph/subscripts.hpp"
#include "graph/views.hpp"
#include "tensor/data_dependent.hpp"
#include "tensor/operand_list.hpp"

namespace clkit {
namespace {

using detail::apply;
using graph::Var;

constexpr std::string_view subscript_call = "Tensor::operator[]";

Tensor index_with_mask(const Operand& x, const Tensor& mask) {
  detail::refuse_data_dependent_shape(subscript_call);
  const auto formula = [shape = mask.shape()](Var a, Var positions) {
    if (shape.rank() > a.rank() || !std::equal(shape.begin(), shape.end(), a.node().type.shape.begin())) {
      a.graph().fail<ShapeError>("the mask {} does not match the first axes of {}", to_string(shape),
                                 a.describe());
    }
    Shape merged{shape.count()};
    for (int axis = shape.rank(); axis < a.rank(); ++axis) merged.push_back(a.extent(axis));
    return take_at(reshape(a, merged), positions, 0);
  };
  return apply(subscript_call, formula, x, Operand{detail::repeated_positions(subscript_call, mask)});
}

Tensor index_with(const Operand& x, std::vector<Subscript>& subscripts) {
  const Tensor* only = subscripts.size() == 1 ? std::get_if<Tensor>(subscripts.data()) : nullptr;
  if (only && only->dtype() == DType::boolean) return index_with_mask(x, *only);
  detail::OperandList operands;
  operands.refer_to(x);
  for (Subscript& subscript : subscripts) {
    if (auto* indices = std::get_if<Tensor>(&subscript)) operands.add(std::move(*indices));
  }
  return operands.apply(subscript_call, [&](std::span<const Var> vars) {
    return subscripted(vars[0], subscripts, vars.subspan(1));
  });
}

/// `count` neighbours along an axis, from an index on that only the device knows.
class Window {
 public:
  Window(Var x, int axis, Var start, std::int64_t count) : extent_(x.extent(axis)), count_(count) {
    graph::Graph& graph = x.graph();
    if (start.rank() != 0) graph.fail<ShapeError>("the start must be 0-d, not {}", start.describe());
    if (count < 0 || count > extent_) {
      graph.fail<RangeError>("{} elements do not fit axis {} of {}", count, axis, x.describe());
    }
    given_ = as_indices(start, extent_);
    first_ = count == 0 ? given_ : graph::AxisIndices{given_, extent_}.positions();
  }

  [[nodiscard]] Var first() const { return first_; }

  /// `result`, spoiled if either end of the window is outside the axis.
  [[nodiscard]] Var guard(Var result) const {
    if (count_ == 0) return result;
    graph::Graph& graph = result.graph();
    const Var starts_inside = (first_ >= 0) & (first_ < scalar(graph, extent_));
    const Var last = cast(first_, DType::int64) + scalar(graph, count_ - 1);
    return checked(result, where(starts_inside, last, given_), extent_);
  }

 private:
  std::int64_t extent_;
  std::int64_t count_;
  Var given_;
  Var first_;
};

Var updated_window(Var x, Var start, Var values, int axis) {
  if (values.rank() != x.rank()) {
    x.graph().fail<ShapeError>("{} does not have the rank of {}", values.describe(), x.describe());
  }
  const std::int64_t count = values.extent(axis);
  const Window window{x, axis, start, count};
  values = broadcast_to(stored_in(values, x), graph::with_extent(x.shape(), axis, count));
  if (count == 0) return x;
  const Var offsets = iota(x.graph(), {x.extent(axis)}, 0, window.first().dtype()) - window.first();
  const Var is_inside = (offsets >= 0) & (offsets < scalar(x.graph(), count));
  const Var moved = count == 1 ? values : take_at(values, offsets, axis);
  return window.guard(where(along_axis(is_inside, x.shape(), axis), moved, x));
}

}  // namespace

Tensor Subscripts::pick() { return index_with(*indexed_, items_); }

Tensor take(const Operand& x, const Operand& indices, std::int64_t axis) {
  return apply("take", [=](Var a, Var at) { return take(a, at, checked_axis(a, axis)); }, x, indices);
}

Tensor take(const Operand& x, const Operand& indices) {
  return apply("take", [](Var a, Var at) { return take(flattened(a), at, 0); }, x, indices);
}

Tensor take_along_axis(const Operand& x, const Operand& indices, std::int64_t axis) {
  const auto formula = [=](Var a, Var at) { return take_along_axis(a, at, checked_axis(a, axis)); };
  return apply("take_along_axis", formula, x, indices);
}

Tensor slice_update(const Operand& x, const Subscripts& subscripts, const Operand& values) {
  const auto formula = [&](Var a, Var b) { return assigned(a, subscripts.items(), stored_in(b, a)); };
  return apply("slice_update", formula, x, values);
}

Tensor dynamic_slice(const Operand& x, const Operand& start, std::int64_t count, std::int64_t axis) {
  const auto formula = [=](Var a, Var from) {
    const int along = checked_axis(a, axis);
    const Window window{a, along, from, count};
    const Var positions = iota(a.graph(), {count}, 0, window.first().dtype()) + window.first();
    return window.guard(take_at(a, positions, along));
  };
  return apply("dynamic_slice", formula, x, start);
}

Tensor dynamic_slice_update(const Operand& x, const Operand& start, const Operand& values,
                            std::int64_t axis) {
  const auto formula = [=](Var a, Var from, Var b) {
    return updated_window(a, from, b, checked_axis(a, axis));
  };
  return apply("dynamic_slice_update", formula, x, start, values);
}

}  // namespace clkit
