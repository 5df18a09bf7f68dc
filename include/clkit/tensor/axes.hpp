#pragma once

#include <clkit/tensor/shape.hpp>

#include <optional>

namespace clkit {

/// The axes that an op works on: `0`, `-1`, `{0, 2}`, a container of integers, or `all_axes`.
class Axes {
 public:
  /// Every axis.
  Axes() = default;

  /// The listed axes. Negative numbers count from the last axis.
  template <std::integral... Axis>
  Axes(std::integral auto first, Axis... others) : listed_(Shape{first, others...}) {}

  /// The axes in a container. An empty one means no axis.
  template <class Container>
    requires(!std::integral<Container> && std::constructible_from<Shape, const Container&>)
  Axes(const Container& axes) : listed_(axes) {}

  /// The axes as given, or nothing for every axis.
  [[nodiscard]] const std::optional<Shape>& listed() const noexcept { return listed_; }

 private:
  std::optional<Shape> listed_;
};

/// Every axis.
inline constexpr Axes all_axes;

/// Whether a reduction leaves the reduced axes in its result, with extent 1.
enum class KeepDims : bool { no, yes };

/// Asks a reduction to keep the reduced axes, so that its result broadcasts against its input.
inline constexpr KeepDims keepdims = KeepDims::yes;

/// The direction of a sort along an axis.
enum class Order : bool { ascending, descending };

/// Asks a sort to put the largest element first.
inline constexpr Order descending = Order::descending;

}  // namespace clkit
