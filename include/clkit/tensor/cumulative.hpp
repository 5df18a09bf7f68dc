#pragma once

#include <clkit/tensor/operand.hpp>

#include <optional>

/// \file
/// Running sums and products. They are formed in blocks and in a fixed order, so they are accurate and repeat
/// exactly. `axis` may be left out only for a 1-d tensor.

namespace clkit {

/// Whether a running sum or product starts with that of no elements, which makes its axis one longer.
enum class IncludeInitial : bool { no, yes };

/// Asks for a leading 0 in a running sum, or 1 in a running product.
inline constexpr IncludeInitial include_initial = IncludeInitial::yes;

/// The sum of the elements up to each along `axis`. Booleans and integers are summed in 64 bits.
[[nodiscard]] Tensor cumulative_sum(const Operand& x, std::optional<std::int64_t> axis = {},
                                    IncludeInitial initial = IncludeInitial::no);

/// The same, of `x` converted to `dtype`, and in that dtype.
[[nodiscard]] Tensor cumulative_sum(const Operand& x, std::optional<std::int64_t> axis, DType dtype,
                                    IncludeInitial initial = IncludeInitial::no);

/// The product of the elements up to each along `axis`. Booleans and integers are multiplied in 64 bits.
[[nodiscard]] Tensor cumulative_prod(const Operand& x, std::optional<std::int64_t> axis = {},
                                     IncludeInitial initial = IncludeInitial::no);

/// The same, of `x` converted to `dtype`, and in that dtype.
[[nodiscard]] Tensor cumulative_prod(const Operand& x, std::optional<std::int64_t> axis, DType dtype,
                                     IncludeInitial initial = IncludeInitial::no);

}  // namespace clkit
