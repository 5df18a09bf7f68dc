#include <array>
#include <numbers>

#include "graph/derivatives.hpp"
#include "graph/elementwise.hpp"

namespace clkit::graph {
namespace {

constexpr OpInfo bare_row(Op op, std::string_view name, Kind kind) { return {op, name, kind}; }

constexpr OpInfo view_row(Op op, std::string_view name, Derivative::Rule backward) {
  return {.op = op, .name = name, .kind = Kind::view, .derivative = {same_op, backward}};
}

/// An elementwise op's Jacobian is diagonal, so one rule serves both directions.
constexpr OpInfo row(Op op, std::string_view name, Typing typing, int cost, Code code,
                     Derivative::Rule rule = nullptr) {
  return {op, name, Kind::elementwise, typing, cost, code, Op::add, {rule, rule}};
}

constexpr OpInfo reduction_row(Op op, std::string_view name, Op combine, Derivative derivative = {}) {
  return {op, name, Kind::reduction, Typing::same, 1, {}, combine, derivative};
}

constexpr OpInfo algorithm_row(Op op, std::string_view name, Op combine, Derivative derivative = {}) {
  return {op, name, Kind::algorithm, Typing::same, 0, {}, combine, derivative};
}

using D = const Derivation&;
using enum Typing;

// Signed integers go through their unsigned twins, because overflow must wrap and OpenCL C leaves it open.
// clang-format off
constexpr std::array op_rows{
    bare_row(Op::input, "input", Kind::leaf),
    bare_row(Op::scalar, "scalar", Kind::leaf),
    bare_row(Op::constant, "constant", Kind::leaf),
    bare_row(Op::iota, "iota", Kind::leaf),

    view_row(Op::reshape, "reshape", reshape_backward),
    bare_row(Op::stop_gradient, "stop_gradient", Kind::view),
    view_row(Op::broadcast, "broadcast", broadcast_backward),
    view_row(Op::move_axis, "move_axis", move_axis_backward),
    view_row(Op::slice, "slice", slice_backward),
    view_row(Op::spread, "spread", spread_backward),
    view_row(Op::roll, "roll", roll_backward),
    view_row(Op::gather, "gather", gather_backward),
    view_row(Op::checked, "checked", same_op),

    row(Op::cast, "cast", same, 1, {}, unchanged),
    row(Op::bitcast, "bitcast", same, 0, {}),
    row(Op::select, "where", same, 1, {"$0 != 0 ? $1 : $2"},
        [](D d) { return d.operand == 1 ? where(d.x[0], d.t, 0) : where(d.x[0], 0, d.t); }),
    row(Op::add, "add", same, 1, {"$0 + $1", "as_$T(as_$U($0) + as_$U($1))", "$0 + $1"}, unchanged),
    row(Op::subtract, "subtract", numeric, 1, {"$0 - $1", "as_$T(as_$U($0) - as_$U($1))", "$0 - $1"},
        [](D d) { return d.operand == 0 ? d.t : -d.t; }),
    row(Op::multiply, "multiply", same, 1, {"$0 * $1", "as_$T(as_$U($0) * as_$U($1))", "$0 * $1"},
        [](D d) { return d.t * d.other(); }),
    row(Op::divide, "divide", floating, 6, {"$0 / $1"},
        [](D d) { return d.operand == 0 ? d.t / d.x[1] : -d.t * d.y / d.x[1]; }),
    row(Op::floor_divide, "floor_divide", numeric, 40, {"floor_divide_$T($0, $1)"}),
    row(Op::remainder, "remainder", numeric, 40, {"remainder_$T($0, $1)"},
        [](D d) { return d.operand == 0 ? d.t : -d.t * binary(Op::floor_divide, d.x[0], d.x[1]); }),
    row(Op::pow, "pow", numeric, 60, {.floating = "pow_$T($0, $1)", .on_cpu = "cpu_pow"}, pow_derivative),
    row(Op::maximum, "maximum", same, 2, {"!($0 <= $1) & ($1 == $1) ? $0 : $1", "max($0, $1)"},
        extremum_derivative),
    row(Op::minimum, "minimum", same, 2, {"!($0 >= $1) & ($1 == $1) ? $0 : $1", "min($0, $1)"},
        extremum_derivative),
    row(Op::atan2, "atan2", floating, 40, {"atan2($0, $1)"},
        [](D d) { return (d.operand == 0 ? d.t : -d.t) * d.other() / (d.x[0] * d.x[0] + d.x[1] * d.x[1]); }),
    row(Op::hypot, "hypot", floating, 20, {.floating = "hypot($0, $1)", .on_cpu = "cpu_hypot"},
        [](D d) { return d.t * d.own() / where(equal(d.y, 0), 1, d.y); }),
    row(Op::copysign, "copysign", floating, 1, {"copysign($0, $1)"}, copysign_derivative),
    row(Op::nextafter, "nextafter", floating, 10, {"nextafter($0, $1)"},
        [](D d) { return d.operand == 0 ? d.t : Var{}; }),
    row(Op::equal, "equal", comparison, 1, {"$0 == $1"}),
    row(Op::not_equal, "not_equal", comparison, 1, {"$0 != $1"}),
    row(Op::less, "less", comparison, 1, {"$0 < $1"}),
    row(Op::less_equal, "less_equal", comparison, 1, {"$0 <= $1"}),
    row(Op::bitwise_and, "bitwise_and", bitwise, 1, {"$0 & $1"}),
    row(Op::bitwise_or, "bitwise_or", bitwise, 1, {"$0 | $1"}),
    row(Op::bitwise_xor, "bitwise_xor", bitwise, 1, {"$0 ^ $1"}),
    row(Op::bitwise_left_shift, "bitwise_left_shift", bitwise, 2,
        {"as_$U($1) < $Nu ? as_$T(as_$U($0) << as_$U($1)) : ($T)0"}),
    row(Op::bitwise_right_shift, "bitwise_right_shift", bitwise, 2,
        {"", "$0 >> as_$T(min(as_$U($1), ($U)($N - 1)))", "$1 < $Nu ? $0 >> $1 : ($T)0"}),
    row(Op::bitwise_invert, "bitwise_invert", bitwise, 1, {"~$0"}),
    row(Op::negative, "negative", numeric, 1, {"-$0", "as_$T(-as_$U($0))", "-$0"}, [](D d) { return -d.t; }),
    row(Op::abs, "abs", same, 1, {"fabs($0)", "max($0, as_$T(-as_$U($0)))", "$0"},
        [](D d) { return where(d.own() >= 0, d.t, -d.t); }),
    row(Op::signbit, "signbit", comparison, 1, {"signbit($0)", "$0 < 0", "$0 != $0"}),
    row(Op::floor, "floor", whole, 1, {"floor($0)"}),
    row(Op::ceil, "ceil", whole, 1, {"ceil($0)"}),
    row(Op::round, "round", whole, 1, {"rint($0)"}),
    row(Op::trunc, "trunc", whole, 1, {"trunc($0)"}),
    row(Op::sqrt, "sqrt", floating, 6, {"sqrt($0)"}, [](D d) { return d.t * 0.5 / d.y; }),
    row(Op::rsqrt, "rsqrt", floating, 6, {"rsqrt($0)"}, [](D d) { return d.t * -0.5 * d.y / d.own(); }),
    row(Op::exp, "exp", floating, 12, {.floating = "exp($0)", .on_cpu = "cpu_exp"},
        [](D d) { return d.t * d.y; }),
    row(Op::expm1, "expm1", floating, 25, {.floating = "expm1($0)", .on_cpu = "cpu_expm1"},
        [](D d) { return d.t * exp(d.own()); }),
    row(Op::log, "log", floating, 18, {.floating = "log($0)", .on_cpu = "cpu_log"},
        [](D d) { return d.t / d.own(); }),
    row(Op::log1p, "log1p", floating, 25, {.floating = "log1p($0)", .on_cpu = "cpu_log1p"},
        [](D d) { return d.t / (d.own() + 1); }),
    row(Op::log2, "log2", floating, 18, {.floating = "log2($0)", .on_cpu = "cpu_log2"},
        [](D d) { return d.t * std::numbers::log2e / d.own(); }),
    row(Op::log10, "log10", floating, 18, {"log10($0)"},
        [](D d) { return d.t * std::numbers::log10e / d.own(); }),
    row(Op::sin, "sin", floating, 25, {.floating = "sin_$T($0)", .on_cpu = "cpu_sin"},
        [](D d) { return d.t * d.of(Op::cos); }),
    row(Op::cos, "cos", floating, 25, {.floating = "cos_$T($0)", .on_cpu = "cpu_cos"},
        [](D d) { return -d.t * d.of(Op::sin); }),
    row(Op::tan, "tan", floating, 35, {.floating = "tan_$T($0)", .on_cpu = "cpu_tan"},
        [](D d) { return d.t * (1 + d.y * d.y); }),
    row(Op::asin, "asin", floating, 30, {.floating = "asin($0)", .on_cpu = "cpu_asin"},
        [](D d) { return d.t * rsqrt((1 - d.own()) * (1 + d.own())); }),
    row(Op::acos, "acos", floating, 30, {.floating = "acos($0)", .on_cpu = "cpu_acos"},
        [](D d) { return -d.t * rsqrt((1 - d.own()) * (1 + d.own())); }),
    row(Op::atan, "atan", floating, 30, {.floating = "atan($0)", .on_cpu = "cpu_atan"},
        [](D d) { return d.t / (1 + d.own() * d.own()); }),
    row(Op::sinh, "sinh", floating, 30, {.floating = "sinh($0)", .on_cpu = "cpu_sinh"},
        [](D d) { return d.t * d.of(Op::cosh); }),
    row(Op::cosh, "cosh", floating, 30, {.floating = "cosh($0)", .on_cpu = "cpu_cosh"},
        [](D d) { return d.t * d.of(Op::sinh); }),
    row(Op::tanh, "tanh", floating, 25, {.floating = "tanh($0)", .on_cpu = "cpu_tanh"},
        [](D d) { return d.t * (1 - d.y) * (1 + d.y); }),
    row(Op::asinh, "asinh", floating, 50, {.floating = "asinh($0)", .on_cpu = "cpu_asinh"},
        [](D d) { return d.t / binary(Op::hypot, d.own(), 1); }),
    row(Op::acosh, "acosh", floating, 50, {.floating = "acosh($0)", .on_cpu = "cpu_acosh"},
        [](D d) { return d.t * rsqrt(d.own() - 1) * rsqrt(d.own() + 1); }),
    row(Op::atanh, "atanh", floating, 50, {.floating = "atanh($0)", .on_cpu = "cpu_atanh"},
        [](D d) { return d.t / ((1 - d.own()) * (1 + d.own())); }),
    row(Op::erf, "erf", floating, 30, {.floating = "erf($0)", .on_cpu = "cpu_erf"},
        [](D d) { return d.t * (2 * std::numbers::inv_sqrtpi) * exp(-d.own() * d.own()); }),
    row(Op::custom, "custom", same, 20, {}, custom_derivative),
    row(Op::repeat, "repeat", same, 0, {}),
    row(Op::repeated, "loop", same, 1000, {}),

    reduction_row(Op::sum, "sum", Op::add, {same_op, sum_backward}),
    reduction_row(Op::prod, "prod", Op::multiply, {prod_forward, prod_backward}),
    reduction_row(Op::max, "max", Op::maximum, {extreme_forward, extreme_backward}),
    reduction_row(Op::min, "min", Op::minimum, {extreme_forward, extreme_backward}),
    reduction_row(Op::argmax, "argmax", Op::maximum),
    reduction_row(Op::argmin, "argmin", Op::minimum),

    algorithm_row(Op::cumulative_sum, "cumulative_sum", Op::add, {same_op, cumulative_sum_backward}),
    algorithm_row(Op::cumulative_prod, "cumulative_prod", Op::multiply,
                  {cumulative_prod_forward, cumulative_prod_backward}),
    algorithm_row(Op::sort, "sort", Op::add, {sort_forward, sort_backward}),
    algorithm_row(Op::argsort, "argsort", Op::add),
    algorithm_row(Op::scatter_add, "scatter_add", Op::add, {scatter_add_forward, scatter_add_backward}),
    algorithm_row(Op::rises, "rises", Op::add),

    bare_row(Op::scan, "scan", Kind::call),
    bare_row(Op::while_loop, "while_loop", Kind::call),
    bare_row(Op::cond, "cond", Kind::call),
    bare_row(Op::custom_kernel, "custom_kernel", Kind::call),
    bare_row(Op::custom_derivative, "custom_derivative", Kind::call),
    bare_row(Op::sweep, "sweep", Kind::call),
    bare_row(Op::result, "result", Kind::call),
};
// clang-format on

constexpr bool rows_follow_the_enum() {
  for (std::size_t i = 0; i < op_rows.size(); ++i) {
    if (op_rows[i].op != static_cast<Op>(i)) return false;
  }
  return true;
}
static_assert(rows_follow_the_enum());

}  // namespace

std::span<const OpInfo> op_table() { return op_rows; }

const OpInfo& info(Op op) { return op_rows.at(static_cast<std::size_t>(op)); }

}  // namespace clkit::graph
