#pragma once

#include "graph/var.hpp"

// The derivative rules that are too long to stand in their rows of the op table.

namespace clkit::graph {

/// One application of a derivative rule.
struct Derivation {
  /// The primitive, its operands and its result.
  Node node;
  std::vector<Var> x;
  Var y;
  /// The operand that the change comes from, or goes to.
  int operand;
  /// The change.
  Var t;

  [[nodiscard]] Var own() const { return x[operand]; }
  [[nodiscard]] Var other() const { return x[1 - operand]; }
  /// A unary primitive of the operand.
  [[nodiscard]] Var of(Op op) const;
};

/// Zeros of the dtype and shape of `x`.
inline Var zeros_like(Var x) { return constant(x.graph(), 0, {x.dtype(), x.shape()}); }

Var unchanged(const Derivation& d);
/// For a primitive that is linear in its first operand.
Var same_op(const Derivation& d);

Var reshape_backward(const Derivation& d);
Var broadcast_backward(const Derivation& d);
Var move_axis_backward(const Derivation& d);
Var slice_backward(const Derivation& d);
Var spread_backward(const Derivation& d);
Var roll_backward(const Derivation& d);
Var gather_backward(const Derivation& d);

Var pow_derivative(const Derivation& d);
Var extremum_derivative(const Derivation& d);
Var copysign_derivative(const Derivation& d);
Var custom_derivative(const Derivation& d);

Var sum_backward(const Derivation& d);
Var prod_forward(const Derivation& d);
Var prod_backward(const Derivation& d);
Var extreme_forward(const Derivation& d);
Var extreme_backward(const Derivation& d);

Var cumulative_sum_backward(const Derivation& d);
Var cumulative_prod_forward(const Derivation& d);
Var cumulative_prod_backward(const Derivation& d);
Var sort_forward(const Derivation& d);
Var sort_backward(const Derivation& d);
Var scatter_add_forward(const Derivation& d);
Var scatter_add_backward(const Derivation& d);

}  // namespace clkit::graph
