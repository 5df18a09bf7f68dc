#include <clkit/error.hpp>
#include <clkit/tensor/shape.hpp>

#include <algorithm>
#include <ostream>

#include "support/format.hpp"

namespace clkit {

void Shape::insert(int axis, std::int64_t extent) {
  if (axis < 0 || axis > rank()) {
    throw ShapeError(detail::text("Shape::insert: {} has no place {}", to_string(*this), axis));
  }
  push_back(extent);
  std::rotate(extents_.begin() + axis, extents_.end() - 1, extents_.end());
}

void Shape::erase(int axis) {
  std::shift_left(extents_.begin() + position(axis), extents_.end(), 1);
  extents_.truncate(rank() - 1);
}

void Shape::throw_no_axis(std::int64_t axis) const {
  throw ShapeError(detail::text("Shape: {} has no axis {}", to_string(*this), axis));
}

void Shape::throw_too_many_axes() const {
  throw ShapeError(detail::text("Shape: {} already has {} axes, the limit", to_string(*this), max_rank));
}

std::string to_string(const Shape& shape) {
  std::string extents;
  for (const std::int64_t extent : shape) extents += (extents.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + extents + "]";
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }

}  // namespace clkit
