#include <clkit/tensor/elementwise.hpp>

#include <limits>

#include "graph/elementwise.hpp"
#include "tensor/apply.hpp"
#include "tensor/tensor_state.hpp"

namespace clkit {
namespace {

using detail::apply;
using detail::TensorAccess;
using graph::Op;
using graph::Var;

Tensor primitive(Op op, const Operand& x) {
  return apply(graph::info(op).name, [op](Var a) { return elementwise(op, a); }, x);
}

Tensor primitive(Op op, const Operand& x, const Operand& y) {
  const std::string_view call = graph::info(op).name;
  const auto beside = [](Var other, const Operand& number) {
    return scalar_beside(other, TensorAccess::number(number));
  };
  if (!TensorAccess::tensor(y))
    return apply(call, [&](Var a) { return elementwise(op, a, beside(a, y)); }, x);
  if (!TensorAccess::tensor(x))
    return apply(call, [&](Var b) { return elementwise(op, beside(b, x), b); }, y);
  return apply(call, [op](Var a, Var b) { return elementwise(op, a, b); }, x, y);
}

Tensor logical(std::string_view call, Op op, const Operand& x, const Operand& y) {
  const auto formula = [op](Var a, Var b) {
    const Var left = cast(a, DType::boolean);
    return elementwise(op, left, cast(b, DType::boolean));
  };
  return apply(call, formula, x, y);
}

Var is_infinite(Var x) {
  if (!is_floating(x.dtype())) return constant(x.graph(), false, {DType::boolean, x.shape()});
  return equal(abs(x), std::numeric_limits<double>::infinity());
}

Var sign_of(Var x) {
  if (x.dtype() == DType::boolean || is_unsigned_integer(x.dtype()))
    return cast(cast(x, DType::boolean), x.dtype());
  return where(x > 0, 1, where(x < 0, -1, where(equal(x, 0), 0, x)));
}

Var power(Var x, Var y) {
  // The commonest powers are products, which are many times faster.
  const bool is_small = is_number(y) && y.weak() && y.rank() == 0 && x.dtype() != DType::boolean;
  const double exponent = is_small ? number(y).to_double() : 0;
  if (exponent != 2 && exponent != 3) return elementwise(Op::pow, x, y);
  const DType dtype = promoted_dtype(x, y);
  const Var base = widened(cast(x, dtype));
  return cast(exponent == 2 ? base * base : base * base * base, dtype);
}

Var next_after(Var x, Var y) {
  const Var next = elementwise(Op::nextafter, x, y);
  const DType dtype = next.dtype();
  if (size_of(dtype) > 2) return next;
  // The primitive would take a step of float32, which rounds away.
  const Var from = cast(x, dtype);
  const Var to = cast(y, dtype);
  const Var bits = bitcast(from, DType::int16);
  const Var stepped = bitcast(where(equal(to > from, from > 0), bits + 1, bits - 1), dtype);
  const Var least = elementwise(Op::copysign, bitcast(constant(x.graph(), 1, {DType::int16, {}}), dtype), to);
  return where((from < to) | (from > to), where(equal(from, 0), least, stepped), next);
}

Var log_add_exp(Var x, Var y) {
  const DType dtype = floating_dtype(x + y);
  const Var a = widened(cast(x, dtype));
  const Var b = widened(cast(y, dtype));
  // `maximum` and `abs` would leave a kink in the derivatives where the two are equal.
  const Var is_first = a > b;
  const Var larger = where(is_first, a, b);
  const Var gap = where(is_first, b, a) - larger;
  // Equal infinities have no difference.
  const Var ratio = exp(where(equal(a, b) & is_infinite(a), 0, gap));
  return cast(larger + elementwise(Op::log1p, ratio), dtype);
}

}  // namespace

Tensor astype(const Operand& x, DType dtype) {
  return apply("astype", [=](Var a) { return cast(a, dtype); }, x);
}

Tensor bitcast(const Operand& x, DType dtype) {
  return apply("bitcast", [=](Var a) { return bitcast(a, dtype); }, x);
}

Tensor where(const Operand& condition, const Operand& x, const Operand& y) {
  return apply("where", [](Var c, Var a, Var b) { return where(c, a, b); }, condition, x, y);
}

Tensor clip(const Operand& x, const Operand& least, const Operand& most) {
  return apply(
      "clip", [](Var a, Var low, Var high) { return minimum(maximum(a, low), high); }, x, least, most);
}

Tensor abs(const Operand& x) { return primitive(Op::abs, x); }
Tensor negative(const Operand& x) { return primitive(Op::negative, x); }
Tensor sqrt(const Operand& x) { return primitive(Op::sqrt, x); }
Tensor rsqrt(const Operand& x) { return primitive(Op::rsqrt, x); }
Tensor exp(const Operand& x) { return primitive(Op::exp, x); }
Tensor expm1(const Operand& x) { return primitive(Op::expm1, x); }
Tensor log(const Operand& x) { return primitive(Op::log, x); }
Tensor log1p(const Operand& x) { return primitive(Op::log1p, x); }
Tensor log2(const Operand& x) { return primitive(Op::log2, x); }
Tensor log10(const Operand& x) { return primitive(Op::log10, x); }
Tensor sin(const Operand& x) { return primitive(Op::sin, x); }
Tensor cos(const Operand& x) { return primitive(Op::cos, x); }
Tensor tan(const Operand& x) { return primitive(Op::tan, x); }
Tensor asin(const Operand& x) { return primitive(Op::asin, x); }
Tensor acos(const Operand& x) { return primitive(Op::acos, x); }
Tensor atan(const Operand& x) { return primitive(Op::atan, x); }
Tensor sinh(const Operand& x) { return primitive(Op::sinh, x); }
Tensor cosh(const Operand& x) { return primitive(Op::cosh, x); }
Tensor tanh(const Operand& x) { return primitive(Op::tanh, x); }
Tensor asinh(const Operand& x) { return primitive(Op::asinh, x); }
Tensor acosh(const Operand& x) { return primitive(Op::acosh, x); }
Tensor atanh(const Operand& x) { return primitive(Op::atanh, x); }
Tensor erf(const Operand& x) { return primitive(Op::erf, x); }
Tensor floor(const Operand& x) { return primitive(Op::floor, x); }
Tensor ceil(const Operand& x) { return primitive(Op::ceil, x); }
Tensor round(const Operand& x) { return primitive(Op::round, x); }
Tensor trunc(const Operand& x) { return primitive(Op::trunc, x); }
Tensor signbit(const Operand& x) { return primitive(Op::signbit, x); }
Tensor bitwise_invert(const Operand& x) { return primitive(Op::bitwise_invert, x); }

Tensor add(const Operand& x, const Operand& y) { return primitive(Op::add, x, y); }
Tensor subtract(const Operand& x, const Operand& y) { return primitive(Op::subtract, x, y); }
Tensor multiply(const Operand& x, const Operand& y) { return primitive(Op::multiply, x, y); }
Tensor divide(const Operand& x, const Operand& y) { return primitive(Op::divide, x, y); }
Tensor floor_divide(const Operand& x, const Operand& y) { return primitive(Op::floor_divide, x, y); }
Tensor remainder(const Operand& x, const Operand& y) { return primitive(Op::remainder, x, y); }
Tensor maximum(const Operand& x, const Operand& y) { return primitive(Op::maximum, x, y); }
Tensor minimum(const Operand& x, const Operand& y) { return primitive(Op::minimum, x, y); }
Tensor atan2(const Operand& y, const Operand& x) { return primitive(Op::atan2, y, x); }
Tensor hypot(const Operand& x, const Operand& y) { return primitive(Op::hypot, x, y); }
Tensor copysign(const Operand& x, const Operand& y) { return primitive(Op::copysign, x, y); }
Tensor equal(const Operand& x, const Operand& y) { return primitive(Op::equal, x, y); }
Tensor not_equal(const Operand& x, const Operand& y) { return primitive(Op::not_equal, x, y); }
Tensor less(const Operand& x, const Operand& y) { return primitive(Op::less, x, y); }
Tensor less_equal(const Operand& x, const Operand& y) { return primitive(Op::less_equal, x, y); }
Tensor bitwise_and(const Operand& x, const Operand& y) { return primitive(Op::bitwise_and, x, y); }
Tensor bitwise_or(const Operand& x, const Operand& y) { return primitive(Op::bitwise_or, x, y); }
Tensor bitwise_xor(const Operand& x, const Operand& y) { return primitive(Op::bitwise_xor, x, y); }
Tensor bitwise_left_shift(const Operand& x, const Operand& y) {
  return primitive(Op::bitwise_left_shift, x, y);
}
Tensor bitwise_right_shift(const Operand& x, const Operand& y) {
  return primitive(Op::bitwise_right_shift, x, y);
}

Tensor pow(const Operand& x, const Operand& y) { return apply("pow", power, x, y); }
Tensor nextafter(const Operand& x, const Operand& y) { return apply("nextafter", next_after, x, y); }
Tensor logaddexp(const Operand& x, const Operand& y) { return apply("logaddexp", log_add_exp, x, y); }
Tensor logical_and(const Operand& x, const Operand& y) {
  return logical("logical_and", Op::bitwise_and, x, y);
}
Tensor logical_or(const Operand& x, const Operand& y) { return logical("logical_or", Op::bitwise_or, x, y); }
Tensor logical_xor(const Operand& x, const Operand& y) {
  return logical("logical_xor", Op::bitwise_xor, x, y);
}

Tensor greater(const Operand& x, const Operand& y) {
  return apply("greater", [](Var a, Var b) { return a > b; }, x, y);
}

Tensor greater_equal(const Operand& x, const Operand& y) {
  return apply("greater_equal", [](Var a, Var b) { return a >= b; }, x, y);
}

Tensor positive(const Operand& x) {
  return apply("positive", [](Var a) { return a; }, x);
}

Tensor sign(const Operand& x) { return apply("sign", sign_of, x); }

Tensor square(const Operand& x) {
  return apply("square", [](Var a) { return a * a; }, x);
}

Tensor reciprocal(const Operand& x) {
  return apply("reciprocal", [](Var a) { return 1 / a; }, x);
}

Tensor isnan(const Operand& x) {
  return apply("isnan", [](Var a) { return not_equal(a, a); }, x);
}

Tensor isinf(const Operand& x) { return apply("isinf", is_infinite, x); }

Tensor isfinite(const Operand& x) {
  return apply("isfinite", [](Var a) { return equal(a, a) & ~is_infinite(a); }, x);
}

Tensor logical_not(const Operand& x) {
  return apply("logical_not", [](Var a) { return ~cast(a, DType::boolean); }, x);
}

}  // namespace clkit
