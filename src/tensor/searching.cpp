#include <clkit/error.hpp>
#include <clkit/tensor/searching.hpp>

#include "graph/elementwise.hpp"
#include "graph/indexing.hpp"
#include "graph/reductions.hpp"
#include "graph/searching.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"
#include "tensor/data_dependent.hpp"

namespace clkit {

using detail::apply;
using graph::Op;
using graph::Var;

Tensor searchsorted(const Operand& sorted, const Operand& values, Side side) {
  const auto formula = [=](Var line, Var sought) {
    if (line.rank() != 1) line.graph().fail<ShapeError>("{} is not 1-d", line.describe());
    return cast(insertion_places(line, sought, side), DType::int64);
  };
  return apply("searchsorted", formula, sorted, values);
}

std::vector<Tensor> nonzero(const Operand& x) {
  constexpr std::string_view call = "nonzero";
  detail::refuse_data_dependent_shape(call);
  const auto as_mask = [](Var a) {
    if (a.rank() == 0) a.graph().fail<ShapeError>("{} has no axes to give coordinates on", a.describe());
    return cast(a, DType::boolean);
  };
  const Tensor mask = apply(call, as_mask, x);
  const Shape shape = mask.shape();
  const Tensor positions = detail::repeated_positions(call, mask);
  if (shape.rank() == 1) return {positions};

  std::vector<Tensor> coordinates;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const auto coordinate = [&](Var position) {
      const Var line =
          binary(Op::floor_divide, position, scalar(position.graph(), graph::stride(shape, axis)));
      return binary(Op::remainder, line, scalar(position.graph(), shape[axis]));
    };
    coordinates.push_back(apply(call, coordinate, Operand{positions}));
  }
  return coordinates;
}

Tensor repeat(const Operand& x, const Tensor& times, std::optional<std::int64_t> axis) {
  constexpr std::string_view call = "repeat";
  detail::refuse_data_dependent_shape(call);
  int along = 0;
  const auto as_source = [&](Var a) {
    if (axis) along = checked_axis(a, *axis);
    return axis ? a : flattened(a);
  };
  const Tensor source = apply(call, as_source, x);
  const std::int64_t extent = source.shape()[along];

  const auto for_each_element = [&](Var given) {
    if (!is_integer(given.dtype()))
      given.graph().fail<TypeError>("counts must be integers, not {}", given.describe());
    return broadcast_to(as_indices(given, 0), {extent});
  };
  const Tensor counts = apply(call, for_each_element, Operand{times});
  const std::int64_t most = INT64_MAX / std::max<std::int64_t>(extent, 1);
  const auto has_misfit = [&](Var each) {
    return any_of((each < 0) | (each > scalar(each.graph(), most)), all_axes);
  };
  if (apply(call, has_misfit, Operand{counts}).item<bool>()) {
    throw RangeError(detail::text("{}: a count is outside [0, {}]", call, most));
  }
  const auto formula = [&](Var a, Var positions) { return take_at(a, positions, along); };
  return apply(call, formula, Operand{source}, Operand{detail::repeated_positions(call, counts)});
}

}  // namespace clkit
