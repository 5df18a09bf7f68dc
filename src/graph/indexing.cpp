#include "graph/indexing.hpp"

#include <clkit/error.hpp>

#include <limits>

#include "graph/elementwise.hpp"
#include "graph/views.hpp"

namespace clkit::graph {

Var as_indices(Var indices, std::int64_t extent) {
  if (!is_integer(indices.dtype())) {
    indices.graph().fail<TypeError>("indices must be integers, not {}", indices.describe());
  }
  if (indices.dtype() == DType::uint64) {
    return cast(minimum(indices, std::numeric_limits<std::int64_t>::max()), DType::int64);
  }
  return cast(indices, result_type(indices.dtype(), index_dtype(extent)));
}

AxisIndices::AxisIndices(Var indices, std::int64_t extent)
    : indices_(as_indices(indices, extent)), extent_(extent) {
  if (extent == 0 && indices.count() > 0) {
    indices.graph().fail<RangeError>("every index of {} is outside an empty axis", indices.describe());
  }
}

Var AxisIndices::positions() const {
  return where(indices_ < 0, indices_ + scalar(indices_.graph(), extent_), indices_);
}

Var AxisIndices::guard(Var result) const { return checked(result, indices_, extent_); }

Var take_at(Var x, Var positions, int axis) {
  Shape gathered = x.shape();
  gathered[axis] = positions.count();
  Shape result = x.shape();
  result.erase(axis);
  for (int i = 0; i < positions.rank(); ++i) result.insert(axis + i, positions.extent(i));
  return reshape(gather(x, along_axis(reshape(positions, {positions.count()}), gathered, axis), axis),
                 result);
}

Var take(Var x, Var indices, int axis) {
  const AxisIndices chosen{indices, x.extent(axis)};
  return chosen.guard(take_at(x, chosen.positions(), axis));
}

Var take_along_axis(Var x, Var indices, int axis) {
  Shape source = x.shape();
  bool fits = x.rank() == indices.rank();
  for (int i = 0; fits && i < x.rank(); ++i) {
    if (i == axis || indices.extent(i) == 1) continue;
    fits = source[i] == 1 || source[i] == indices.extent(i);
    source[i] = indices.extent(i);
  }
  if (!fits) {
    x.graph().fail<ShapeError>("the indices {} do not match {} off axis {}", indices.describe(), x.describe(),
                               axis);
  }
  const AxisIndices chosen{indices, x.extent(axis)};
  const Var positions = broadcast_to(chosen.positions(), with_extent(source, axis, indices.extent(axis)));
  return chosen.guard(gather(broadcast_to(x, source), positions, axis));
}

}  // namespace clkit::graph
