#pragma once

#include <clkit/tensor/operand.hpp>

/// \file
/// Tensors whose elements follow from their positions. Those are computed in the kernel that uses them.

namespace clkit {

/// Whether linspace() ends on `stop`, or one step before it.
enum class Endpoint : bool { excluded, included };

/// `count` evenly spaced numbers from `start` to `stop`. Throws TypeError unless `dtype` is floating point.
[[nodiscard]] Tensor linspace(double start, double stop, std::int64_t count, Endpoint endpoint,
                              DType dtype = DType::float32, const Device& device = default_device());

/// The same, ending on `stop`.
[[nodiscard]] inline Tensor linspace(double start, double stop, std::int64_t count,
                                     DType dtype = DType::float32, const Device& device = default_device()) {
  return linspace(start, stop, count, Endpoint::included, dtype, device);
}

/// The same, with the default dtype.
[[nodiscard]] inline Tensor linspace(double start, double stop, std::int64_t count, const Device& device) {
  return linspace(start, stop, count, DType::float32, device);
}

/// A matrix of zeros, with ones where the column is the row plus `diagonal`.
[[nodiscard]] Tensor eye(std::int64_t rows, std::int64_t columns, std::int64_t diagonal = 0,
                         DType dtype = DType::float32, const Device& device = default_device());

/// The identity matrix.
[[nodiscard]] inline Tensor eye(std::int64_t size, DType dtype = DType::float32,
                                const Device& device = default_device()) {
  return eye(size, size, 0, dtype, device);
}

/// The same, with the default dtype.
[[nodiscard]] inline Tensor eye(std::int64_t size, const Device& device) {
  return eye(size, DType::float32, device);
}

/// Each matrix of `x`, with zeros above a diagonal that is numbered as in eye().
[[nodiscard]] Tensor tril(const Operand& x, std::int64_t diagonal = 0);

/// Each matrix of `x`, with zeros below a diagonal.
[[nodiscard]] Tensor triu(const Operand& x, std::int64_t diagonal = 0);

/// Which way the first two coordinates of a meshgrid() run.
enum class Indexing : bool {
  xy,  ///< As in a picture: the first along a row, the second down a column.
  ij,  ///< As in a matrix: coordinate i along axis i.
};

/// For each 1-d tensor of coordinates, that coordinate of every point of the grid that they span.
[[nodiscard]] std::vector<Tensor> meshgrid(const std::vector<Tensor>& coordinates,
                                           Indexing indexing = Indexing::xy);

}  // namespace clkit
