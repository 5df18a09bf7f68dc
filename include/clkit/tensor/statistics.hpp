#pragma once

#include <clkit/tensor/axes.hpp>
#include <clkit/tensor/operand.hpp>

/// \file
/// Reductions. Sums are added in blocks and in a fixed order, so they are accurate and repeat exactly.

namespace clkit {

/// The sum. Booleans and integers are summed in 64 bits.
[[nodiscard]] Tensor sum(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no);

/// The product. Booleans and integers are multiplied in 64 bits.
[[nodiscard]] Tensor prod(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no);

/// The mean, which is NaN for no elements.
[[nodiscard]] Tensor mean(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no);

/// The largest, or NaN if there is one. Throws ShapeError for no elements.
[[nodiscard]] Tensor max(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no);

/// The smallest, or NaN if there is one. Throws ShapeError for no elements.
[[nodiscard]] Tensor min(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no);

/// The int64 position of the first NaN, or else of the first largest. Several axes count in row-major order.
[[nodiscard]] Tensor argmax(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no);

/// The int64 position of the first NaN, or else of the first smallest.
[[nodiscard]] Tensor argmin(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no);

/// True if no element is zero.
[[nodiscard]] Tensor all(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no);

/// True if some element is not zero.
[[nodiscard]] Tensor any(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no);

/// The int64 number of elements that are not zero.
[[nodiscard]] Tensor count_nonzero(const Operand& x, const Axes& axes = all_axes,
                                   KeepDims keep = KeepDims::no);

/// What var() and stddev() take off the number of elements: 0 for a population, 1 for a sample.
struct Correction {
  /// The degrees of freedom that are lost.
  double degrees = 0;
};

/// The mean squared distance from the mean.
[[nodiscard]] Tensor var(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no,
                         Correction correction = {});

/// The same, without the reduced axes.
[[nodiscard]] inline Tensor var(const Operand& x, const Axes& axes, Correction correction) {
  return var(x, axes, KeepDims::no, correction);
}

/// The square root of var().
[[nodiscard]] Tensor stddev(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no,
                            Correction correction = {});

/// The same, without the reduced axes.
[[nodiscard]] inline Tensor stddev(const Operand& x, const Axes& axes, Correction correction) {
  return stddev(x, axes, KeepDims::no, correction);
}

/// Each element along `axis` less the one before it, `order` times over. Booleans tell whether they differ.
[[nodiscard]] Tensor diff(const Operand& x, std::int64_t axis = -1, int order = 1);

}  // namespace clkit
