#include <clkit/error.hpp>
#include <clkit/tensor/sorting.hpp>

#include "graph/algorithms.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"

namespace clkit {

Tensor sort(const Operand& x, std::int64_t axis, Order order) {
  return detail::apply("sort", [&](graph::Var a) { return sort(a, checked_axis(a, axis), order); }, x);
}

Tensor argsort(const Operand& x, std::int64_t axis, Order order) {
  return detail::apply("argsort", [&](graph::Var a) { return argsort(a, checked_axis(a, axis), order); }, x);
}

TopK top_k(const Operand& x, std::int64_t k, std::int64_t axis) {
  const auto checked = [&](graph::Var a) {
    if (k < 0 || k > a.extent(checked_axis(a, axis)))
      a.graph().fail<ShapeError>("{} has no {} elements along axis {}", a.describe(), k, axis);
    return a;
  };
  const auto formula = [&](graph::Graph&, const graph::Vars& operands) {
    const int along = checked_axis(operands[0], axis);
    const graph::Var positions = top_positions(operands[0], k, along);
    return graph::Vars{gather(operands[0], positions, along), positions};
  };
  const std::vector<Tensor> found =
      detail::apply_many("top_k", std::array{detail::apply("top_k", checked, x)}, nullptr, formula);
  return {found[0], found[1]};
}

}  // namespace clkit
