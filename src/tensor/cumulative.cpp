#include <clkit/error.hpp>
#include <clkit/tensor/cumulative.hpp>

#include "graph/algorithms.hpp"
#include "graph/elementwise.hpp"
#include "graph/reductions.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"

namespace clkit {
namespace {

Tensor running(graph::Op op, const Operand& x, std::optional<std::int64_t> axis, std::optional<DType> dtype,
               IncludeInitial initial) {
  const auto formula = [&](graph::Var a) {
    if (!axis && a.rank() != 1)
      a.graph().fail<ShapeError>("{} is not 1-d, so it needs an axis", a.describe());
    const int along = checked_axis(a, axis.value_or(0));
    const graph::Var result = cumulative(op, cast(a, dtype.value_or(graph::total_dtype(a.dtype()))), along);
    if (initial == IncludeInitial::no) return result;
    graph::Type longer = result.type();
    ++longer.shape[along];
    graph::check_extents(a.graph().call, longer.shape);
    return place(result, constant(a.graph(), identity(op, longer.dtype), longer), along, 1);
  };
  return detail::apply(graph::info(op).name, formula, x);
}

}  // namespace

Tensor cumulative_sum(const Operand& x, std::optional<std::int64_t> axis, IncludeInitial initial) {
  return running(graph::Op::cumulative_sum, x, axis, {}, initial);
}

Tensor cumulative_sum(const Operand& x, std::optional<std::int64_t> axis, DType dtype,
                      IncludeInitial initial) {
  return running(graph::Op::cumulative_sum, x, axis, dtype, initial);
}

Tensor cumulative_prod(const Operand& x, std::optional<std::int64_t> axis, IncludeInitial initial) {
  return running(graph::Op::cumulative_prod, x, axis, {}, initial);
}

Tensor cumulative_prod(const Operand& x, std::optional<std::int64_t> axis, DType dtype,
                       IncludeInitial initial) {
  return running(graph::Op::cumulative_prod, x, axis, dtype, initial);
}

}  // namespace clkit
