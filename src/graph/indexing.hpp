#pragma once

#include "graph/var.hpp"

// Indices that users give: of any integer dtype, negative to count from the end, and perhaps out of range.

namespace clkit::graph {

/// `indices` as int32 or int64, wide enough for an axis of `extent`. One that is out of range stays so.
/// Throws TypeError unless they are integers.
Var as_indices(Var indices, std::int64_t extent);

/// Indices into one axis, ready for `gather` or `scatter_add`.
class AxisIndices {
 public:
  /// Throws TypeError unless `indices` are integers, and RangeError if they index an empty axis.
  AxisIndices(Var indices, std::int64_t extent);

  /// The indices counted from the start. Those that were out of range still are.
  [[nodiscard]] Var positions() const;

  /// `result`, such that every read of it throws RangeError if an index is out of range.
  [[nodiscard]] Var guard(Var result) const;

 private:
  Var indices_;
  std::int64_t extent_;
};

/// `x`, with `axis` replaced by the axes of `positions`, which name its elements. Nothing is checked.
Var take_at(Var x, Var positions, int axis);

/// Like `take_at`, for a user's indices.
Var take(Var x, Var indices, int axis);

/// Like `gather`, for a user's indices. The other axes broadcast.
Var take_along_axis(Var x, Var indices, int axis);

}  // namespace clkit::graph
