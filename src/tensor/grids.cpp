#include <clkit/error.hpp>
#include <clkit/tensor/grids.hpp>

#include <algorithm>

#include "graph/elementwise.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"
#include "tensor/tensor_state.hpp"

namespace clkit {
namespace {

using detail::apply;
using graph::Graph;
using graph::Var;

/// How far each element of a stack of matrices lies above a diagonal.
Var height_above(Graph& graph, const Shape& shape, std::int64_t diagonal) {
  const DType dtype = graph::index_dtype(shape[-2] + shape[-1]);
  const Var rows = iota(graph, shape, shape.rank() - 2, dtype);
  const Var columns = iota(graph, shape, shape.rank() - 1, dtype);
  return columns - rows - scalar(graph, std::clamp(diagonal, -shape[-2], shape[-1]));
}

Var height_above(Var x, std::int64_t diagonal) {
  if (x.rank() < 2) x.graph().fail<ShapeError>("{} is not a matrix or a stack of them", x.describe());
  return height_above(x.graph(), x.shape(), diagonal);
}

}  // namespace

Tensor linspace(double start, double stop, std::int64_t count, Endpoint endpoint, DType dtype,
                const Device& device) {
  return detail::create("linspace", device, [&](Graph& graph) {
    if (!is_floating(dtype)) graph.fail<TypeError>("needs a floating-point dtype, not {}", to_string(dtype));
    graph::check_extents(graph.call, {count});
    const std::int64_t steps = endpoint == Endpoint::included && count > 1 ? count - 1 : count;
    const Var step = scalar(graph, (stop - start) / static_cast<double>(steps));
    const Var from_start = iota(graph, {count}, 0, graph::index_dtype(count));
    const Var from_stop = from_start - scalar(graph, steps);
    // Stepping from the nearer end makes both ends exact.
    const Var is_early = from_start <= -from_stop;
    const Var offset =
        cast(where(is_early, from_start, from_stop), result_type(dtype, DType::float32)) * step;
    const Var first = cast(scalar(graph, start), offset.dtype());
    return cast(where(is_early, first, scalar(graph, stop)) + offset, dtype);
  });
}

Tensor eye(std::int64_t rows, std::int64_t columns, std::int64_t diagonal, DType dtype,
           const Device& device) {
  return detail::create("eye", device, [&](Graph& graph) {
    graph::check_extents(graph.call, {rows, columns});
    return cast(equal(height_above(graph, {rows, columns}, diagonal), 0), dtype);
  });
}

Tensor tril(const Operand& x, std::int64_t diagonal) {
  return apply("tril", [=](Var a) { return where(height_above(a, diagonal) <= 0, a, false); }, x);
}

Tensor triu(const Operand& x, std::int64_t diagonal) {
  return apply("triu", [=](Var a) { return where(height_above(a, diagonal) >= 0, a, false); }, x);
}

std::vector<Tensor> meshgrid(const std::vector<Tensor>& coordinates, Indexing indexing) {
  Shape shape;
  for (const Tensor& line : coordinates) {
    const graph::Type& type = detail::TensorAccess::open(line, "meshgrid")->type;
    if (type.shape.rank() != 1) throw ShapeError(detail::text("meshgrid: {} is not 1-d", to_string(type)));
    shape.push_back(type.shape[0]);
  }
  const bool swaps = indexing == Indexing::xy && shape.rank() > 1;
  if (swaps) std::swap(shape[0], shape[1]);
  std::vector<Tensor> grids;
  for (int i = 0; i < shape.rank(); ++i) {
    const auto formula = [&](Var line) { return along_axis(line, shape, swaps && i < 2 ? 1 - i : i); };
    grids.push_back(apply("meshgrid", formula, Operand{coordinates[i]}));
  }
  return grids;
}

}  // namespace clkit
