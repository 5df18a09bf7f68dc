#include <clkit/error.hpp>
#include <clkit/tensor/scatter.hpp>

#include "graph/algorithms.hpp"
#include "graph/elementwise.hpp"
#include "graph/indexing.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"

namespace clkit {
namespace {

/// The shape of `indices` with the rank of `base`. Throws ShapeError unless it broadcasts to it off `axis`.
Shape aligned_index_shape(graph::Var base, graph::Var indices, int axis) {
  Shape shape = indices.shape();
  while (indices.rank() == 1 && shape.rank() < base.rank())
    shape.insert(shape.rank() <= axis ? 0 : shape.rank(), 1);
  bool fits = shape.rank() == base.rank();
  for (int i = 0; fits && i < base.rank(); ++i)
    fits = i == axis || shape[i] == 1 || shape[i] == base.extent(i);
  if (!fits) {
    base.graph().fail<ShapeError>("the indices {} do not match {} off axis {}", indices.describe(),
                                  base.describe(), axis);
  }
  return shape;
}

}  // namespace

Tensor scatter_add(const Operand& base, const Operand& indices, const Operand& updates, std::int64_t axis) {
  const auto formula = [&](graph::Var into, graph::Var at, graph::Var added) {
    const int along = checked_axis(into, axis);
    const graph::AxisIndices chosen{at, into.extent(along)};
    const graph::Var positions = reshape(chosen.positions(), aligned_index_shape(into, at, along));
    Shape named = into.shape();
    named[along] = positions.extent(along);
    const DType dtype = promoted_dtype(into, added);
    return chosen.guard(scatter_add(cast(into, dtype), broadcast_to(positions, named),
                                    broadcast_to(cast(added, dtype), named), along));
  };
  return detail::apply("scatter_add", formula, base, indices, updates);
}

}  // namespace clkit
