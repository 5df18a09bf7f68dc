#pragma once

#include <clkit/tensor/axes.hpp>
#include <clkit/tensor/operand.hpp>

#include <tuple>

/// \file
/// Sorting. Every sort is stable, counts both zeros as equal, and puts NaNs last in either order.

namespace clkit {

/// `x` with the elements along `axis` in order.
[[nodiscard]] Tensor sort(const Operand& x, std::int64_t axis = -1, Order order = Order::ascending);

/// The same, along the last axis.
[[nodiscard]] inline Tensor sort(const Operand& x, Order order) { return sort(x, -1, order); }

/// The int64 positions along `axis` that the elements of sort() come from.
[[nodiscard]] Tensor argsort(const Operand& x, std::int64_t axis = -1, Order order = Order::ascending);

/// The same, along the last axis.
[[nodiscard]] inline Tensor argsort(const Operand& x, Order order) { return argsort(x, -1, order); }

/// What top_k() finds.
struct TopK {
  /// The largest elements, from the largest down.
  Tensor values;
  /// Their int64 positions.
  Tensor indices;

  /// Makes it a tree.
  auto members() { return std::tie(values, indices); }
};

/// The first `k` elements of a descending sort along `axis`. A long axis is read once, and not sorted.
/// Throws ShapeError unless `k` is from 0 to the extent of the axis.
[[nodiscard]] TopK top_k(const Operand& x, std::int64_t k, std::int64_t axis = -1);

}  // namespace clkit
