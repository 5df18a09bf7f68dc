#pragma once

#include "compiler/index.hpp"
#include "graph/graph.hpp"

namespace clkit::compiler {

/// A position, taken apart around one axis.
struct AroundAxis {
  Index outer;
  Index along;
  Index inner;
  std::int64_t stride;

  /// The position of `at` along the axis, in an array in which the axis has `extent`.
  [[nodiscard]] Index with(const Index& at, std::int64_t extent) const {
    return (outer * extent + at) * stride + inner;
  }
};

AroundAxis around_axis(IndexSpace& space, const Index& index, const Shape& shape, int axis);

/// Where in `operand` the element at `index` of a view lies. Not for `gather`, which needs a value.
Index operand_index(IndexSpace& space, const graph::Node& view, const Shape& operand, const Index& index);

}  // namespace clkit::compiler
