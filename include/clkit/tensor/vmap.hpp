#pragma once

#include <clkit/tensor/arguments.hpp>

namespace clkit {

/// The axis of an argument that vmap() maps over, or `unmapped`.
using MappedAxis = std::optional<int>;

/// Gives every call the whole argument.
inline constexpr MappedAxis unmapped{};

namespace detail {
std::vector<Tensor> map_over(const FlatArguments& arguments, std::span<const MappedAxis> in_axes,
                             int out_axis, const FlatFunction& function);
}

/// A function that applies `function` to each slice of its arguments along an axis, and stacks the results
/// along `out_axis`. There is no loop: each op inside gains an axis. `in_axes` has one entry for each
/// argument, for all its leaves, or one for them all. Numbers are never mapped. Throws ShapeError if the
/// mapped extents differ.
template <class F>
[[nodiscard]] auto vmap(F function, std::vector<MappedAxis> in_axes = {0}, int out_axis = 0) {
  return [function = std::move(function), in_axes = std::move(in_axes),
          out_axis]<Argument... Args>(const Args&... arguments) {
    detail::ResultShape<detail::ResultOf<const F, Args...>> shape;
    const std::vector<Tensor> leaves = detail::map_over(detail::FlatArguments{arguments...}, in_axes,
                                                        out_axis, shape.record(function, arguments...));
    return shape.with(leaves);
  };
}

/// The same, along one axis of every argument.
template <class F>
[[nodiscard]] auto vmap(F function, std::integral auto in_axis, int out_axis = 0) {
  return vmap(std::move(function), std::vector<MappedAxis>{MappedAxis{static_cast<int>(in_axis)}}, out_axis);
}

}  // namespace clkit
