#pragma once

#include <clkit/tensor/tensor.hpp>

#include <functional>

// The reference for random programs: NumPy's meanings as plain loops, sharing nothing with the library.

namespace clkit::test {

/// Holds every value of every dtype exactly.
using Number = long double;
using Extents = std::vector<std::int64_t>;

struct HostArray {
  DType dtype;
  Extents shape;
  std::vector<Number> values;

  /// An array whose element at each position is `element(position)`, rounded or wrapped to `dtype`.
  static HostArray generate(DType dtype, const Extents& shape,
                            const std::function<Number(const Extents&)>& element);

  /// The element at a position, which may have more axes, by the rules of broadcasting.
  [[nodiscard]] Number at(const Extents& position) const;
  /// The elements that a reduction over `axes` joins for a position of its result, with those axes kept.
  [[nodiscard]] std::vector<Number> along(const std::vector<int>& axes, Extents position) const;
  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }

  [[nodiscard]] Tensor upload(const Device& device) const;
  /// Where `tensor` differs from this, or nothing.
  [[nodiscard]] std::string difference(const Tensor& tensor) const;
};

std::int64_t count_of(const Extents& shape);

/// The value of `dtype` that is nearest to `value`, or for integers congruent to it.
Number fitted(Number value, DType dtype);

}  // namespace clkit::test
