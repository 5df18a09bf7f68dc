#include "graph/derivatives.hpp"

#include <clkit/error.hpp>

#include "graph/algorithms.hpp"
#include "graph/elementwise.hpp"
#include "graph/reductions.hpp"
#include "graph/views.hpp"

namespace clkit::graph {
namespace {

Var scattered(Var like, Var indices, Var updates, int axis) {
  return scatter_add(zeros_like(like), indices, updates, axis);
}

Var flipped(Var x, int axis) { return slice(x, axis, x.extent(axis) - 1, x.extent(axis), -1); }

/// `x` moved `distance` places later along `axis`, with `fill` in the places that this opens.
Var delayed(Var x, int axis, std::int64_t distance, int fill) {
  const Var kept = slice(x, axis, 0, std::max<std::int64_t>(x.extent(axis) - distance, 0));
  return place(kept, constant(x.graph(), fill, {x.dtype(), x.shape()}), axis, distance);
}

Var product_of_earlier(Var x, int axis) {
  return delayed(cumulative(Op::cumulative_prod, x, axis), axis, 1, 1);
}

/// Each element's derivative of a product. Dividing the product by the element would fail at a zero.
Var product_of_others(Var x, int axis) {
  return product_of_earlier(x, axis) * flipped(product_of_earlier(flipped(x, axis), axis), axis);
}

/// h[i] = a[i] * h[i - 1] + b[i], in steps that double their reach.
Var linear_recurrence(Var a, Var b, int axis) {
  for (std::int64_t distance = 1; distance < a.extent(axis); distance *= 2) {
    b = b + a * delayed(b, axis, distance, 0);
    a = a * delayed(a, axis, distance, 1);
  }
  return b;
}

/// True for the elements that equal a reduction's result. They share its derivative equally.
Var winners(const Derivation& d) { return equal(d.x[0], expand_dims(d.y, d.node.axis)); }

Var winner_count(const Derivation& d) { return reduce(Op::sum, cast(winners(d), d.y.dtype()), d.node.axis); }

Var sorting_order(const Derivation& d) {
  return argsort(d.x[0], d.node.axis, d.node.a == 1 ? Order::descending : Order::ascending);
}

}  // namespace

Var Derivation::of(Op op) const { return elementwise(op, own()); }

Var unchanged(const Derivation& d) { return d.t; }

Var same_op(const Derivation& d) {
  Node node = d.node;
  node.type.weak = false;
  node.operands = {d.t.id()};
  if (d.x.size() > 1) node.operands.push_back(d.x[1].id());
  return {d.t.graph(), node};
}

Var reshape_backward(const Derivation& d) { return reshape(d.t, d.own().shape()); }

Var broadcast_backward(const Derivation& d) {
  Shape repeated;
  for (int axis = 0; axis < d.y.rank(); ++axis) {
    if (d.own().extent(axis) != d.y.extent(axis)) repeated.push_back(axis);
  }
  return reduce(Op::sum, d.t, repeated, keepdims);
}

Var move_axis_backward(const Derivation& d) {
  return move_axis(d.t, static_cast<int>(d.node.a), d.node.axis);
}

Var slice_backward(const Derivation& d) {
  return place(d.t, zeros_like(d.own()), d.node.axis, d.node.a, d.node.b);
}

Var spread_backward(const Derivation& d) {
  return slice(d.t, d.node.axis, d.node.a, d.own().extent(d.node.axis), d.node.b);
}

Var roll_backward(const Derivation& d) { return roll(d.t, d.node.axis, d.node.a); }

Var gather_backward(const Derivation& d) {
  const int axis = d.node.axis;
  const Var indices = minimum(maximum(d.x[1], 0), d.own().extent(axis) - 1);
  return scattered(d.own(), indices, d.t, axis);
}

Var pow_derivative(const Derivation& d) {
  const Var base = d.x[0];
  const Var exponent = d.x[1];
  // x^0 and 0^y are flat, where the usual formulas give 0 times infinity.
  if (d.operand == 1) return d.t * d.y * log(where(equal(base, 0), 1, base));
  return d.t * exponent *
         elementwise(Op::pow, where(equal(exponent, 0) & equal(base, 0), 1, base), exponent - 1);
}

Var extremum_derivative(const Derivation& d) {
  return where(equal(d.own(), d.y), where(equal(d.other(), d.y), d.t * 0.5, d.t), 0);
}

Var copysign_derivative(const Derivation& d) {
  return d.operand == 0 ? where(equal(d.of(Op::signbit), elementwise(Op::signbit, d.x[1])), d.t, -d.t)
                        : Var{};
}

Var custom_derivative(const Derivation& d) {
  const Details& details = *d.node.details;
  if (d.operand >= std::ssize(details.texts)) {
    d.t.graph().fail<TypeError>("the ElementwiseOp `{}` has no derivative for its operand {}", details.text,
                                d.operand);
  }
  Node partial = d.y.node();
  partial.details = Details{details.texts[d.operand]};
  return d.t * Var{d.t.graph(), partial};
}

Var sum_backward(const Derivation& d) { return broadcast_to(expand_dims(d.t, d.node.axis), d.own().shape()); }

Var prod_forward(const Derivation& d) {
  return reduce(Op::sum, d.t * product_of_others(d.own(), d.node.axis), d.node.axis);
}

Var prod_backward(const Derivation& d) {
  return expand_dims(d.t, d.node.axis) * product_of_others(d.own(), d.node.axis);
}

Var extreme_forward(const Derivation& d) {
  return reduce(Op::sum, where(winners(d), d.t, 0), d.node.axis) / winner_count(d);
}

Var extreme_backward(const Derivation& d) {
  return where(winners(d), expand_dims(d.t / winner_count(d), d.node.axis), 0);
}

Var cumulative_sum_backward(const Derivation& d) {
  return flipped(cumulative(Op::cumulative_sum, flipped(d.t, d.node.axis), d.node.axis), d.node.axis);
}

Var cumulative_prod_forward(const Derivation& d) {
  return linear_recurrence(d.own(), d.t * delayed(d.y, d.node.axis, 1, 1), d.node.axis);
}

Var cumulative_prod_backward(const Derivation& d) {
  const int axis = d.node.axis;
  const Var later = linear_recurrence(delayed(flipped(d.own(), axis), axis, 1, 1), flipped(d.t, axis), axis);
  return flipped(later, axis) * delayed(d.y, axis, 1, 1);
}

Var sort_forward(const Derivation& d) { return gather(d.t, sorting_order(d), d.node.axis); }

Var sort_backward(const Derivation& d) { return scattered(d.own(), sorting_order(d), d.t, d.node.axis); }

Var scatter_add_forward(const Derivation& d) {
  return d.operand == 0 ? d.t : scattered(d.y, d.x[1], d.t, d.node.axis);
}

Var scatter_add_backward(const Derivation& d) {
  return d.operand == 0 ? d.t : gather(d.t, d.x[1], d.node.axis);
}

}  // namespace clkit::graph
