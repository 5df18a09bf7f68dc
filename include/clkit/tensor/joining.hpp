#pragma once

#include <clkit/tensor/operand.hpp>

#include <initializer_list>
#include <optional>

/// \file
/// Ops that put tensors together, take them apart, or add a border.

namespace clkit {

/// `parts`, one after the other along `axis`, in the dtype that they promote to. Their other extents must
/// agree. With `std::nullopt` for an axis, each is flattened first.
[[nodiscard]] Tensor concat(std::span<const Tensor> parts, std::optional<std::int64_t> axis = 0);

/// The same for a list in braces, whose temporaries fuse.
[[nodiscard]] Tensor concat(std::initializer_list<Operand> parts, std::optional<std::int64_t> axis = 0);

/// `parts`, which have one shape, along a new axis.
[[nodiscard]] Tensor stack(std::span<const Tensor> parts, std::int64_t axis = 0);

/// The same for a list in braces, whose temporaries fuse.
[[nodiscard]] Tensor stack(std::initializer_list<Operand> parts, std::int64_t axis = 0);

/// The inverse of stack(): a tensor for each place along `axis`.
[[nodiscard]] std::vector<Tensor> unstack(const Tensor& x, std::int64_t axis = 0);

/// The number of elements to add at each end of an axis.
struct Padding {
  /// Before the first element.
  std::int64_t before = 0;
  /// After the last element.
  std::int64_t after = 0;
};

/// `x` inside a border of `value`. `widths` has one entry for each axis, or one for all: `pad(x, {{1, 1}})`.
[[nodiscard]] Tensor pad(const Operand& x, const std::vector<Padding>& widths, const Operand& value = false);

/// What a border repeats, shown for [1, 2, 3] with two more elements at each end.
enum class PadMode : std::uint8_t {
  edge,     ///< 1, 1, 1, 2, 3, 3, 3
  reflect,  ///< 3, 2, 1, 2, 3, 2, 1
  wrap,     ///< 2, 3, 1, 2, 3, 1, 2
};

/// `x` inside a border of its own elements.
[[nodiscard]] Tensor pad(const Operand& x, const std::vector<Padding>& widths, PadMode mode);

}  // namespace clkit
