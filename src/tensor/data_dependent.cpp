#include "tensor/data_dependent.hpp"

#include <clkit/error.hpp>
#include <clkit/tensor/creation.hpp>
#include <clkit/tensor/subscript.hpp>

#include "graph/algorithms.hpp"
#include "graph/elementwise.hpp"
#include "graph/searching.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"
#include "tensor/trace.hpp"

namespace clkit::detail {

void refuse_data_dependent_shape(std::string_view call) {
  if (!Trace::current()) return;
  throw CaptureError(text(
      "{}: the shape of the result depends on the values, which do not exist yet inside a traced function "
      "(jit, grad, vmap or a loop body). Call it outside, or keep the shape and mask with where()",
      call));
}

Tensor repeated_positions(std::string_view call, const Tensor& counts) {
  using graph::Var;
  if (counts.size() == 0) return zeros({0}, DType::int64, counts.device());
  const auto running_total = [](Var each) {
    const DType dtype = each.dtype() == DType::boolean ? graph::index_dtype(each.count()) : DType::int64;
    return cumulative(graph::Op::cumulative_sum, cast(flattened(each), dtype), 0);
  };
  const Tensor ends = apply(call, running_total, Operand{counts});
  const auto total = ends[-1].item<std::int64_t>();
  const auto owners = [&](Var bounds) {
    if (counts.dtype() == DType::boolean) return rises(bounds, total);
    // One count may be huge, so each position looks for its owner.
    graph::check_extents(call, {total});
    const Var slots = iota(bounds.graph(), {total}, 0, bounds.dtype());
    return cast(insertion_places(bounds, slots, Side::right), DType::int64);
  };
  return apply(call, owners, Operand{ends});
}

}  // namespace clkit::detail
