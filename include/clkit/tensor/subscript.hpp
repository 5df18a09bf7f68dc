#pragma once

#include <clkit/tensor/operand.hpp>

#include <optional>
#include <variant>

/// \file
/// What goes between a tensor's brackets. NumPy's `x[0, 1:-1, ..., ::2, None]` is
/// `x[0, Slice{1, -1}, ellipsis, Slice{.step = 2}, newaxis]`.

namespace clkit {

/// Python's `start:stop:step`, so `Slice{}` is a whole axis and `Slice{2}` is `2:`.
/// Negative bounds count from the end, and bounds beyond the axis are clipped to it.
struct Slice {
  /// The first element. Without it, the end that `step` leads away from.
  std::optional<std::int64_t> start = std::nullopt;
  /// The element before which to stop. Without it, the slice runs to the other end.
  std::optional<std::int64_t> stop = std::nullopt;
  /// The distance between elements. A negative one goes backwards, and 0 is a RangeError.
  std::int64_t step = 1;
};

/// The type of `newaxis`.
struct NewAxis {};

/// A subscript that adds an axis of extent 1.
inline constexpr NewAxis newaxis;

/// The type of `ellipsis`.
struct Ellipsis {};

/// A subscript that stands for all the axes that the others leave out.
inline constexpr Ellipsis ellipsis;

/// One subscript: an integer, which picks an element and drops the axis, a Slice, `newaxis`, `ellipsis`, or a
/// tensor of indices. A tensor of booleans must be the only subscript; its values decide the result's shape,
/// so it is refused inside jit.
using Subscript = std::variant<std::int64_t, Slice, NewAxis, Ellipsis, Tensor>;

/// One subscript, several in braces, or a `std::vector<Subscript>`. Users pass those, and never name this.
class Subscripts {
 public:
  /// The listed subscripts.
  template <class... Items>
    requires((std::integral<std::remove_cvref_t<Items>> || std::convertible_to<Items, Subscript>) && ...)
  Subscripts(Items&&... items) {
    items_.reserve(sizeof...(items));
    (add(std::forward<Items>(items)), ...);
  }

  /// Subscripts whose number is known only at run time.
  Subscripts(std::vector<Subscript> items) : items_(std::move(items)) {}

  /// The subscripts, outermost axis first.
  [[nodiscard]] const std::vector<Subscript>& items() const noexcept { return items_; }

 private:
  friend Tensor;

  void add(Subscript item) { items_.push_back(std::move(item)); }

  template <std::integral T>
  void add(T index) {
    static_assert(!std::same_as<T, bool>, "a bool is not an index");
    // An unsigned number must not wrap around, to count from the end.
    items_.emplace_back(Scalar{index}.fits(DType::int64) ? static_cast<std::int64_t>(index) : INT64_MAX);
  }

  [[nodiscard]] Tensor pick();

  std::vector<Subscript> items_;
  /// The indexed tensor. It waits here because an Operand must last to the end of the caller's statement.
  std::optional<Operand> indexed_;
};

template <class Self, class... More>
Tensor Tensor::operator[](this Self&& self, Subscripts&& subscripts, More&&... more) {
  (subscripts.add(std::forward<More>(more)), ...);
  subscripts.indexed_.emplace(std::forward<Self>(self));
  return subscripts.pick();
}

}  // namespace clkit
