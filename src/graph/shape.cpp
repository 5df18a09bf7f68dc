#include <clkit/error.hpp>
#include <clkit/tensor/shape.hpp>

#include <algorithm>
#include <ostream>

#include "support/format.hpp"

namespace clkit {

std::int64_t Shape::count() const noexcept {
  std::uint64_t product = 1;  // unsigned, since a shape that no op has checked may overflow
  for (const std::int64_t extent : *this) product *= static_cast<std::uint64_t>(extent);
  return static_cast<std::int64_t>(product);
}

void Shape::insert(int axis, std::int64_t extent) {
  if (rank_ == max_rank) {
    throw ShapeError(detail::text("Shape: {} already has {} axes, the limit", to_string(*this), max_rank));
  }
  if (axis < 0 || axis > rank_) {
    throw ShapeError(detail::text("Shape::insert: {} has no place {}", to_string(*this), axis));
  }
  for (int i = rank_++; i > axis; --i) extents_[i] = extents_[i - 1];
  extents_[axis] = extent;
}

void Shape::erase(int axis) {
  std::shift_left(extents_.begin() + position(axis), extents_.begin() + rank_, 1);
  --rank_;
}

std::size_t Shape::position(std::int64_t axis) const {
  if (axis < -rank_ || axis >= rank_) {
    throw ShapeError(detail::text("Shape: {} has no axis {}", to_string(*this), axis));
  }
  return axis < 0 ? axis + rank_ : axis;
}

bool operator==(const Shape& a, const Shape& b) noexcept {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

std::string to_string(const Shape& shape) {
  std::string extents;
  for (const std::int64_t extent : shape) extents += (extents.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + extents + "]";
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }

}  // namespace clkit
