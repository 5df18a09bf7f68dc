#pragma once

#include <clkit/tensor/scalar.hpp>

#include <span>

namespace clkit::detail {

/// Element `i` of an array of `dtype` in host memory.
Scalar element_at(std::span<const std::byte> array, DType dtype, std::size_t i);

/// Makes that element `value`, which must fit the dtype.
void set_element(std::span<std::byte> array, DType dtype, std::size_t i, const Scalar& value);

/// Makes each byte that is not 0 a 1, the only other value that a `bool` may have.
void normalize_booleans(std::span<std::byte> array);

}  // namespace clkit::detail
