#pragma once

#include <clkit/tensor/axes.hpp>

#include "graph/var.hpp"

// The primitives of Kind::algorithm. Axes must be non-negative, as `checked_axis` makes them.

namespace clkit::graph {

/// The inclusive `op`, cumulative_sum or cumulative_prod, in the dtype of `x`.
/// 16-bit floats accumulate in float32.
Var cumulative(Op op, Var x, int axis);

/// `x` in order along `axis`: stable, and with NaNs last in either order. Its node sorts the last axis.
Var sort(Var x, int axis, Order order = Order::ascending);

/// The int64 positions along `axis` of the elements of `sort`.
Var argsort(Var x, int axis, Order order = Order::ascending);

/// The first `k` positions of a descending `argsort`, found without sorting all of a long axis.
Var top_positions(Var x, std::int64_t k, int axis);

/// `base`, plus each of `updates` at the place along `axis` that its index names. Those outside
/// [0, extent) touch nothing. The indices are int32 or int64, and have the shape of the updates, which is
/// that of the base off `axis`. The updates have the dtype of the base.
Var scatter_add(Var base, Var indices, Var updates, int axis);

/// The positions of the true elements of a mask, from their 1-d running count, which ends at `total`.
Var rises(Var counts, std::int64_t total);

}  // namespace clkit::graph
