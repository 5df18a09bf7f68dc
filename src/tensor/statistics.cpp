#include <clkit/error.hpp>
#include <clkit/tensor/statistics.hpp>

#include "graph/elementwise.hpp"
#include "graph/reductions.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"

namespace clkit {
namespace {

using detail::apply;
using graph::Op;
using graph::Var;

Tensor reduction(Op op, const Operand& x, const Axes& axes, KeepDims keep) {
  return apply(graph::info(op).name, [&](Var a) { return reduce(op, a, axes, keep); }, x);
}

/// The variance in at least float32. The mean is taken off first: a difference of squares would cancel.
Var wide_variance(Var x, const Axes& axes, KeepDims keep, Correction correction) {
  const Var deviation = x - wide_mean(x, axes, keepdims);
  const double degrees = static_cast<double>(reduced_count(x, axes)) - correction.degrees;
  return reduce(Op::sum, deviation * deviation, axes, keep) / scalar(x.graph(), std::max(degrees, 0.0));
}

}  // namespace

Tensor sum(const Operand& x, const Axes& axes, KeepDims keep) {
  return apply("sum", [&](Var a) { return total_of(a, axes, keep); }, x);
}

Tensor prod(const Operand& x, const Axes& axes, KeepDims keep) {
  return apply(
      "prod", [&](Var a) { return reduce(Op::prod, cast(a, graph::total_dtype(a.dtype())), axes, keep); }, x);
}

Tensor max(const Operand& x, const Axes& axes, KeepDims keep) { return reduction(Op::max, x, axes, keep); }
Tensor min(const Operand& x, const Axes& axes, KeepDims keep) { return reduction(Op::min, x, axes, keep); }
Tensor argmax(const Operand& x, const Axes& axes, KeepDims keep) {
  return reduction(Op::argmax, x, axes, keep);
}
Tensor argmin(const Operand& x, const Axes& axes, KeepDims keep) {
  return reduction(Op::argmin, x, axes, keep);
}

Tensor mean(const Operand& x, const Axes& axes, KeepDims keep) {
  return apply("mean", [&](Var a) { return cast(wide_mean(a, axes, keep), floating_dtype(a)); }, x);
}

Tensor var(const Operand& x, const Axes& axes, KeepDims keep, Correction correction) {
  return apply(
      "var", [&](Var a) { return cast(wide_variance(a, axes, keep, correction), floating_dtype(a)); }, x);
}

Tensor stddev(const Operand& x, const Axes& axes, KeepDims keep, Correction correction) {
  return apply(
      "stddev",
      [&](Var a) { return cast(sqrt(wide_variance(a, axes, keep, correction)), floating_dtype(a)); }, x);
}

Tensor any(const Operand& x, const Axes& axes, KeepDims keep) {
  return apply("any", [&](Var a) { return any_of(a, axes, keep); }, x);
}

Tensor all(const Operand& x, const Axes& axes, KeepDims keep) {
  return apply("all", [&](Var a) { return ~any_of(~cast(a, DType::boolean), axes, keep); }, x);
}

Tensor count_nonzero(const Operand& x, const Axes& axes, KeepDims keep) {
  return apply("count_nonzero", [&](Var a) { return total_of(cast(a, DType::boolean), axes, keep); }, x);
}

Tensor diff(const Operand& x, std::int64_t axis, int order) {
  const auto formula = [=](Var a) {
    const int along = checked_axis(a, axis);
    if (order < 0) a.graph().fail<RangeError>("the order is {}, which is negative", order);
    if (order >= a.extent(along)) return slice(a, along, 0, 0);
    for (int pass = 0; pass < order; ++pass) {
      const std::int64_t count = a.extent(along) - 1;
      const Var earlier = slice(a, along, 0, count);
      a = elementwise(a.dtype() == DType::boolean ? Op::not_equal : Op::subtract, slice(a, along, 1, count),
                      earlier);
    }
    return a;
  };
  return apply("diff", formula, x);
}

}  // namespace clkit
