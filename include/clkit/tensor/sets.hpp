#pragma once

#include <clkit/tensor/operand.hpp>

/// \file
/// Tensors as sets. Elements compare as by `==`, so the two zeros are one and every NaN is on its own.
/// The values decide the shapes that the unique functions return, so those wait for the device, and throw
/// CaptureError inside jit.

namespace clkit {

/// True for each element of `x` that equals some element of `members`.
[[nodiscard]] Tensor isin(const Operand& x, const Operand& members);

/// The distinct elements in ascending order, along one axis.
[[nodiscard]] Tensor unique_values(const Operand& x);

/// The result of unique_counts().
struct UniqueCounts {
  /// As from unique_values().
  Tensor values;
  /// How often each occurs, as int64.
  Tensor counts;
};

/// The distinct elements, and how often each occurs.
[[nodiscard]] UniqueCounts unique_counts(const Operand& x);

/// The result of unique_inverse().
struct UniqueInverse {
  /// As from unique_values().
  Tensor values;
  /// For each element of the input, its int64 place in `values`.
  Tensor inverse_indices;
};

/// The distinct elements, and the indices with which take() makes `x` of them again.
[[nodiscard]] UniqueInverse unique_inverse(const Operand& x);

/// The result of unique_all().
struct UniqueAll {
  /// As from unique_values().
  Tensor values;
  /// The int64 row-major position at which each first occurs.
  Tensor indices;
  /// As from unique_inverse().
  Tensor inverse_indices;
  /// As from unique_counts().
  Tensor counts;
};

/// The distinct elements, with all that the other unique functions tell.
[[nodiscard]] UniqueAll unique_all(const Operand& x);

}  // namespace clkit
