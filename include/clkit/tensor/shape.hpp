#pragma once

#include <clkit/detail/small_list.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <iterator>
#include <string>

namespace clkit {

/// The extent of each axis of a tensor, outermost first. `Shape{}` is the shape of a single value.
class Shape {
 public:
  /// The most axes that a shape has. One more is a ShapeError.
  static constexpr int max_rank = 16;

  /// Lists the extents, in any integer types: `Shape{rows, 3}`.
  template <std::integral... Extent>
  Shape(Extent... extents) {
    (push_back(static_cast<std::int64_t>(extents)), ...);
  }

  /// Takes the extents from a container of integers.
  template <class Extents>
    requires std::integral<std::iter_value_t<decltype(std::begin(std::declval<const Extents&>()))>>
  Shape(const Extents& extents) {
    for (const auto extent : extents) push_back(static_cast<std::int64_t>(extent));
  }

  /// The number of axes.
  [[nodiscard]] int rank() const noexcept { return extents_.size(); }

  /// The number of axes, as a container reports it.
  [[nodiscard]] std::size_t size() const noexcept { return static_cast<std::size_t>(rank()); }

  /// The number of elements: the product of the extents.
  [[nodiscard]] std::int64_t count() const noexcept {
    std::uint64_t product = 1;  // unsigned, since a shape that no op has checked may overflow
    for (const std::int64_t extent : *this) product *= static_cast<std::uint64_t>(extent);
    return static_cast<std::int64_t>(product);
  }

  /// The extent of an axis; -1 is the last. Throws ShapeError if there is no such axis.
  [[nodiscard]] std::int64_t operator[](std::int64_t axis) const { return extents_[position(axis)]; }

  /// The extent of an axis, to change it.
  [[nodiscard]] std::int64_t& operator[](std::int64_t axis) { return extents_[position(axis)]; }

  /// The first extent.
  [[nodiscard]] const std::int64_t* begin() const noexcept { return extents_.begin(); }

  /// One past the last extent.
  [[nodiscard]] const std::int64_t* end() const noexcept { return extents_.end(); }

  /// Adds an innermost axis.
  void push_back(std::int64_t extent) {
    if (rank() == max_rank) throw_too_many_axes();
    extents_.push_back(extent);
  }

  /// Adds an axis that will have the number `axis`.
  void insert(int axis, std::int64_t extent);

  /// Removes an axis.
  void erase(int axis);

  /// True if rank and extents agree.
  friend bool operator==(const Shape& a, const Shape& b) = default;

 private:
  [[nodiscard]] std::ptrdiff_t position(std::int64_t axis) const {
    if (axis < -rank() || axis >= rank()) throw_no_axis(axis);
    return axis < 0 ? axis + rank() : axis;
  }

  [[noreturn]] void throw_no_axis(std::int64_t axis) const;
  [[noreturn]] void throw_too_many_axes() const;

  detail::SmallList<std::int64_t, 4> extents_;
};

/// The extents in brackets, such as "[2, 3]".
[[nodiscard]] std::string to_string(const Shape& shape);

/// Writes `to_string(shape)`.
std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace clkit
