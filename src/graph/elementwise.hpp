#pragma once

#include "graph/var.hpp"

namespace clkit::graph {

/// The dtype that `x` and `y` promote to, by JAX's rules.
DType promoted_dtype(Var x, Var y);

/// The dtype of `x` if it is floating point, or else the one that its quotients have.
DType floating_dtype(Var x);

/// `x` in `dtype`, and no longer weak. A host number that does not fit is a RangeError.
Var cast(Var x, DType dtype);

/// `x` in the dtype of `target`, among whose elements it will go. Throws TypeError if they promote to
/// another.
Var stored_in(Var x, Var target);

/// `x` in its `floating_dtype`, or in float32 if that has 16 bits.
Var wide_float(Var x);

/// The bits of `x` as another dtype of the same size.
Var bitcast(Var x, DType dtype);

/// `x` in float32 if it is a 16-bit float, so that a long formula rounds once.
Var widened(Var x);

/// `x`, which derivatives treat as a constant.
inline Var stop_gradient(Var x) { return {x.graph(), Node{Op::stop_gradient, x.type(), {x.id()}}}; }

/// A unary primitive, after its dtype rule.
Var elementwise(Op op, Var x);

/// A binary primitive, after promotion, its dtype rule and broadcasting.
Var elementwise(Op op, Var x, Var y);

/// `x` where `condition` is not zero, and `y` elsewhere.
Var where(Var condition, Var x, Var y);

/// One side of an operator in a formula: a Var or a number.
class Term {
 public:
  Term(Var var) : var_(var), is_var_(true) {}
  template <TensorElement T>
  Term(T value) : value_(value) {}

  /// This term in the graph of `other`, which must be a Var if this is not.
  [[nodiscard]] Var beside(const Term& other) const {
    return is_var_ ? var_ : constant(other.var_.graph(), value_);
  }

 private:
  Var var_;
  Scalar value_ = false;
  bool is_var_ = false;
};

inline Var binary(Op op, const Term& x, const Term& y) {
  const Var left = x.beside(y);
  return elementwise(op, left, y.beside(x));
}

inline Var where(Var condition, const Term& x, const Term& y) {
  const Var chosen = x.beside(condition);
  return where(condition, chosen, y.beside(condition));
}

inline Var operator+(const Term& x, const Term& y) { return binary(Op::add, x, y); }
inline Var operator-(const Term& x, const Term& y) { return binary(Op::subtract, x, y); }
inline Var operator*(const Term& x, const Term& y) { return binary(Op::multiply, x, y); }
inline Var operator/(const Term& x, const Term& y) { return binary(Op::divide, x, y); }
inline Var operator&(const Term& x, const Term& y) { return binary(Op::bitwise_and, x, y); }
inline Var operator|(const Term& x, const Term& y) { return binary(Op::bitwise_or, x, y); }
inline Var operator^(const Term& x, const Term& y) { return binary(Op::bitwise_xor, x, y); }
inline Var operator<<(const Term& x, const Term& y) { return binary(Op::bitwise_left_shift, x, y); }
inline Var operator>>(const Term& x, const Term& y) { return binary(Op::bitwise_right_shift, x, y); }
inline Var operator<(const Term& x, const Term& y) { return binary(Op::less, x, y); }
inline Var operator<=(const Term& x, const Term& y) { return binary(Op::less_equal, x, y); }
inline Var operator>(const Term& x, const Term& y) { return binary(Op::less, y, x); }
inline Var operator>=(const Term& x, const Term& y) { return binary(Op::less_equal, y, x); }
inline Var operator-(Var x) { return elementwise(Op::negative, x); }
inline Var operator~(Var x) { return elementwise(Op::bitwise_invert, x); }
inline Var equal(const Term& x, const Term& y) { return binary(Op::equal, x, y); }
inline Var not_equal(const Term& x, const Term& y) { return binary(Op::not_equal, x, y); }
inline Var maximum(const Term& x, const Term& y) { return binary(Op::maximum, x, y); }
inline Var minimum(const Term& x, const Term& y) { return binary(Op::minimum, x, y); }
inline Var abs(Var x) { return elementwise(Op::abs, x); }
inline Var sqrt(Var x) { return elementwise(Op::sqrt, x); }
inline Var rsqrt(Var x) { return elementwise(Op::rsqrt, x); }
inline Var exp(Var x) { return elementwise(Op::exp, x); }
inline Var log(Var x) { return elementwise(Op::log, x); }

}  // namespace clkit::graph
