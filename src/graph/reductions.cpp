#include "graph/reductions.hpp"

#include <clkit/error.hpp>
#include <clkit/tensor/dtype_info.hpp>

#include <algorithm>
#include <limits>

#include "graph/elementwise.hpp"
#include "graph/views.hpp"

namespace clkit::graph {
namespace {

Var reduce_axis(Op op, Var x, int axis) {
  Graph& graph = x.graph();
  const std::int64_t extent = x.extent(axis);
  Type type{finds_position(op) ? index_dtype(extent) : x.dtype(), x.shape()};
  type.shape.erase(axis);
  if (extent == 0) return constant(graph, identity(op, x.dtype()), type);
  if (extent == 1) return finds_position(op) ? constant(graph, 0, type) : reshape(x, type.shape);
  return {graph, Node{op, type, {x.id()}, axis}};
}

}  // namespace

Scalar identity(Op op, DType dtype) {
  const Op combine = info(op).combine;
  if (combine == Op::add || combine == Op::multiply) return Scalar{combine == Op::multiply}.rounded_to(dtype);
  const bool highest = combine == Op::minimum;
  if (is_floating(dtype)) return (highest ? 1 : -1) * std::numeric_limits<double>::infinity();
  if (dtype == DType::boolean) return highest;
  const IntegerInfo limits = iinfo(dtype);
  return Scalar::from_bits(dtype, highest ? static_cast<std::int64_t>(limits.max) : limits.min);
}

DType total_dtype(DType dtype) {
  if (is_floating(dtype)) return dtype;
  return is_unsigned_integer(dtype) ? DType::uint64 : DType::int64;
}

std::int64_t reduced_count(Var x, const Axes& axes) {
  std::int64_t count = 1;
  for (const int axis : checked_axes(x, axes)) count *= x.extent(axis);
  return count;
}

Var reduce(Op op, Var x, const Axes& axes, KeepDims keep) {
  const std::int64_t extent = reduced_count(x, axes);
  if (extent == 0 && op != Op::sum && op != Op::prod) {
    x.graph().fail<ShapeError>("{} has no elements along the reduced axes", x.describe());
  }
  const DType dtype = finds_position(op) ? DType::int64 : x.dtype();
  std::vector<int> reduced = checked_axes(x, axes);
  std::ranges::sort(reduced, std::greater{});

  Shape result = x.shape();
  Shape merged = result;
  int last = reduced.empty() ? 0 : reduced.front();
  // The reduced axes gather just before the last of them, and become one.
  int place = last;
  for (const int axis : reduced) {
    x = move_axis(x, axis, place--);
    merged.erase(axis);
    result[axis] = 1;
  }
  if (!reduced.empty()) last = place + 1;
  if (keep == KeepDims::no) result = merged;
  merged.insert(last, extent);
  return reshape(cast(reduce_axis(op, reshape(widened(x), merged), last), dtype), result);
}

Var total_of(Var x, const Axes& axes, KeepDims keep) {
  const DType dtype = total_dtype(x.dtype());
  // Twice as many 32-bit sums fit a vector, and a GPU adds each in one instruction.
  const int digits = x.dtype() == DType::boolean ? 0 : 8 * static_cast<int>(size_of(x.dtype()));
  const bool fits_int32 = !is_floating(dtype) && digits < 31 && reduced_count(x, axes) >> (31 - digits) == 0;
  return cast(reduce(Op::sum, cast(x, fits_int32 ? DType::int32 : dtype), axes, keep), dtype);
}

Var wide_mean(Var x, const Axes& axes, KeepDims keep) {
  // The count is an argument, so that one program serves every size.
  const Var total = reduce(Op::sum, wide_float(x), axes, keep);
  return total / scalar(x.graph(), static_cast<double>(reduced_count(x, axes)));
}

Var any_of(Var x, const Axes& axes, KeepDims keep) {
  // `max` refuses an empty axis, which `sum` takes as false.
  return reduce(reduced_count(x, axes) == 0 ? Op::sum : Op::max, cast(x, DType::boolean), axes, keep);
}

}  // namespace clkit::graph
