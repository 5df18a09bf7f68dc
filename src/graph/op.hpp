#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace clkit::graph {

/// The primitives. Each has one row in op_table.cpp; every other op is written in terms of them.
/// A primitive that works on axes works on one, `Node::axis`. `a` and `b` are `Node::a` and `Node::b`.
enum class Op : std::uint8_t {
  input,     ///< The stored elements of input number `a`.
  scalar,    ///< Host number `a` of the graph, passed to kernels as an argument.
  constant,  ///< The number whose Scalar::bits() are `a`, written into the source.
  iota,      ///< Each element's position in row-major order.

  reshape,
  stop_gradient,
  broadcast,  ///< Repeats axes of extent 1. The rank stays.
  move_axis,  ///< Moves `axis` to place `a`.
  slice,      ///< Element i along `axis` is the operand's `a + i * b`.
  spread,     ///< The operand's element i along `axis` is at `a + i * b`. Others are any of its elements.
  roll,       ///< Element i along `axis` is the operand's `(i + a) % extent`.
  gather,     ///< Element i along `axis` is the one that the second operand names there, clamped.
  checked,  ///< The operand, spoiled if an index in the second is outside [-a, a). Details::text is the call.

  cast,
  bitcast,
  select,
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  remainder,
  pow,
  maximum,
  minimum,
  atan2,
  hypot,
  copysign,
  nextafter,
  equal,
  not_equal,
  less,
  less_equal,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  bitwise_left_shift,
  bitwise_right_shift,
  bitwise_invert,
  negative,
  abs,
  signbit,
  floor,
  ceil,
  round,
  trunc,
  sqrt,
  rsqrt,
  exp,
  expm1,
  log,
  log1p,
  log2,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  erf,
  custom,    ///< The user's expression, Details::text. Details::texts has its partial derivatives, if any.
  repeat,    ///< A `scan` or a `while_loop` that runs inside a kernel, on each element alone.
  repeated,  ///< Carried value `a` of a `repeat`.

  sum,
  prod,
  max,
  min,
  argmax,
  argmin,

  cumulative_sum,   ///< Inclusive, along `axis`.
  cumulative_prod,  ///< Inclusive, along `axis`.
  sort,             ///< Along `axis`, the last: stable, NaNs last, and descending if `a` is 1.
  argsort,          ///< The int64 positions in the order of `sort`.
  scatter_add,  ///< The first operand, plus the third's elements at the places along `axis` that the second
                ///< names.
  rises,        ///< The int64 positions at which a running count of booleans goes up. It is never traced.

  // calls.hpp describes these.
  scan,
  while_loop,
  cond,
  custom_kernel,
  custom_derivative,
  sweep,   ///< A `scan` with rows that runs as one kernel, on each element alone.
  result,  ///< Result `a` of a call.
};

/// How a primitive's elements relate to its operands'. It decides the shape rule and how the op fuses.
enum class Kind : std::uint8_t {
  leaf,         ///< No operands.
  view,         ///< Each element is one of the first operand's.
  elementwise,  ///< Operands and result have one shape.
  reduction,    ///< Folds `axis` away.
  algorithm,    ///< Works on all of `axis` at once, in hand-written kernels that do not fuse.
  call,         ///< Runs other graphs or the user's kernel. Its values are those of its `result` nodes.
};

/// The dtype rule of an elementwise primitive, applied after its operands are promoted to one dtype.
enum class Typing : std::uint8_t {
  same,        ///< The result has that dtype.
  numeric,     ///< Booleans become int32.
  floating,    ///< Booleans and integers become floating point.
  whole,       ///< Booleans and integers are returned as they are.
  bitwise,     ///< Floating point is refused.
  comparison,  ///< The result is boolean.
};

/// OpenCL C for one element, or one vector of them. `$0`, `$1` are the operands, `$T` is their type,
/// `$U` its unsigned twin and `$N` the dtype's bits. A name that ends in `_$T` is a function of kernels/.
struct Code {
  std::string_view floating;
  std::string_view signed_integer;    ///< `floating` serves where this is empty.
  std::string_view unsigned_integer;  ///< `signed_integer` serves where this is empty.
  /// For floating point on a CPU: a function of kernels/vector_math/, if there is one.
  std::string_view on_cpu;
};

class Var;
struct Derivation;

/// How a change passes through a primitive. A null rule, or an empty result, means that none does.
struct Derivative {
  using Rule = Var (*)(const Derivation&);
  /// From a tangent of one operand to that of the result.
  Rule forward = nullptr;
  /// From a cotangent of the result to that of one operand.
  Rule backward = nullptr;
};

/// One row of the op table. The batching rule follows from `kind`: a new leading axis, so `axis + 1`.
struct OpInfo {
  Op op;
  std::string_view name;
  Kind kind;
  Typing typing = Typing::same;
  /// Rough instructions an element, to weigh computing a value twice against storing it.
  int cost = 0;
  Code code;
  /// For a reduction, the elementwise primitive that joins two partial results.
  Op combine = Op::add;
  Derivative derivative;
};

/// Every row, in the order of Op.
std::span<const OpInfo> op_table();

/// The row of a primitive.
const OpInfo& info(Op op);

/// True for argmax and argmin, which give the position of the element that `combine` picks.
inline bool finds_position(Op op) { return op == Op::argmax || op == Op::argmin; }

}  // namespace clkit::graph
