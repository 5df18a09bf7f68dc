#include <array>

#include "graph/op.hpp"

namespace clkit::graph {
namespace {

constexpr OpInfo leaf_row(Op op, std::string_view name) { return {op, name, Kind::leaf}; }

constexpr OpInfo view_row(Op op, std::string_view name) { return {op, name, Kind::view}; }

constexpr OpInfo row(Op op, std::string_view name, Typing typing, int cost, Code code) {
  return {op, name, Kind::elementwise, typing, cost, code};
}

constexpr OpInfo reduction_row(Op op, std::string_view name, Op combine) {
  return {op, name, Kind::reduction, Typing::same, 1, {}, combine};
}

constexpr OpInfo algorithm_row(Op op, std::string_view name, Op combine = Op::add) {
  return {op, name, Kind::algorithm, Typing::same, 0, {}, combine};
}

using enum Typing;

// Signed integers go through their unsigned twins, because overflow must wrap and OpenCL C leaves it open.
// clang-format off
constexpr std::array op_table{
    leaf_row(Op::input, "input"),
    leaf_row(Op::scalar, "scalar"),
    leaf_row(Op::constant, "constant"),
    leaf_row(Op::iota, "iota"),

    view_row(Op::reshape, "reshape"),
    view_row(Op::broadcast, "broadcast"),
    view_row(Op::move_axis, "move_axis"),
    view_row(Op::slice, "slice"),
    view_row(Op::spread, "spread"),
    view_row(Op::roll, "roll"),
    view_row(Op::gather, "gather"),
    view_row(Op::checked, "checked"),

    row(Op::cast, "cast", same, 1, {}),
    row(Op::bitcast, "bitcast", same, 0, {}),
    row(Op::select, "where", same, 1, {"$0 != 0 ? $1 : $2"}),
    row(Op::add, "add", same, 1, {"$0 + $1", "as_$T(as_$U($0) + as_$U($1))", "$0 + $1"}),
    row(Op::subtract, "subtract", numeric, 1, {"$0 - $1", "as_$T(as_$U($0) - as_$U($1))", "$0 - $1"}),
    row(Op::multiply, "multiply", same, 1, {"$0 * $1", "as_$T(as_$U($0) * as_$U($1))", "$0 * $1"}),
    row(Op::divide, "divide", floating, 6, {"$0 / $1"}),
    row(Op::floor_divide, "floor_divide", numeric, 40, {"floor_divide_$T($0, $1)"}),
    row(Op::remainder, "remainder", numeric, 40, {"remainder_$T($0, $1)"}),
    row(Op::pow, "pow", numeric, 60, {"pow($0, $1)", "pow_$T($0, $1)"}),
    row(Op::maximum, "maximum", same, 2, {"($0 > $1) | ($0 != $0) ? $0 : $1", "max($0, $1)"}),
    row(Op::minimum, "minimum", same, 2, {"($0 < $1) | ($0 != $0) ? $0 : $1", "min($0, $1)"}),
    row(Op::atan2, "atan2", floating, 40, {"atan2($0, $1)"}),
    row(Op::hypot, "hypot", floating, 20, {"hypot($0, $1)"}),
    row(Op::copysign, "copysign", floating, 1, {"copysign($0, $1)"}),
    row(Op::nextafter, "nextafter", floating, 10, {"nextafter($0, $1)"}),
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
    row(Op::negative, "negative", numeric, 1, {"-$0", "as_$T(-as_$U($0))", "-$0"}),
    row(Op::abs, "abs", same, 1, {"fabs($0)", "$0 < 0 ? as_$T(-as_$U($0)) : $0", "$0"}),
    row(Op::signbit, "signbit", comparison, 1, {"signbit($0)", "$0 < 0", "$0 != $0"}),
    row(Op::floor, "floor", whole, 1, {"floor($0)"}),
    row(Op::ceil, "ceil", whole, 1, {"ceil($0)"}),
    row(Op::round, "round", whole, 1, {"rint($0)"}),
    row(Op::trunc, "trunc", whole, 1, {"trunc($0)"}),
    row(Op::sqrt, "sqrt", floating, 6, {"sqrt($0)"}),
    row(Op::rsqrt, "rsqrt", floating, 6, {"rsqrt($0)"}),
    row(Op::exp, "exp", floating, 12, {"exp($0)"}),
    row(Op::expm1, "expm1", floating, 25, {"expm1($0)"}),
    row(Op::log, "log", floating, 18, {"log($0)"}),
    row(Op::log1p, "log1p", floating, 25, {"log1p($0)"}),
    row(Op::log2, "log2", floating, 18, {"log2($0)"}),
    row(Op::log10, "log10", floating, 18, {"log10($0)"}),
    row(Op::sin, "sin", floating, 25, {"sin($0)"}),
    row(Op::cos, "cos", floating, 25, {"cos($0)"}),
    row(Op::tan, "tan", floating, 35, {"tan($0)"}),
    row(Op::asin, "asin", floating, 30, {"asin($0)"}),
    row(Op::acos, "acos", floating, 30, {"acos($0)"}),
    row(Op::atan, "atan", floating, 30, {"atan($0)"}),
    row(Op::sinh, "sinh", floating, 30, {"sinh($0)"}),
    row(Op::cosh, "cosh", floating, 30, {"cosh($0)"}),
    row(Op::tanh, "tanh", floating, 25, {"tanh($0)"}),
    row(Op::asinh, "asinh", floating, 50, {"asinh($0)"}),
    row(Op::acosh, "acosh", floating, 50, {"acosh($0)"}),
    row(Op::atanh, "atanh", floating, 50, {"atanh($0)"}),
    row(Op::erf, "erf", floating, 30, {"erf($0)"}),

    reduction_row(Op::sum, "sum", Op::add),
    reduction_row(Op::prod, "prod", Op::multiply),
    reduction_row(Op::max, "max", Op::maximum),
    reduction_row(Op::min, "min", Op::minimum),
    reduction_row(Op::argmax, "argmax", Op::maximum),
    reduction_row(Op::argmin, "argmin", Op::minimum),

    algorithm_row(Op::cumulative_sum, "cumulative_sum", Op::add),
    algorithm_row(Op::cumulative_prod, "cumulative_prod", Op::multiply),
    algorithm_row(Op::sort, "sort"),
    algorithm_row(Op::argsort, "argsort"),
    algorithm_row(Op::scatter_add, "scatter_add"),
};
// clang-format on

constexpr bool rows_follow_the_enum() {
  for (std::size_t i = 0; i < op_table.size(); ++i) {
    if (op_table[i].op != static_cast<Op>(i)) return false;
  }
  return true;
}
static_assert(rows_follow_the_enum());

}  // namespace

const OpInfo& info(Op op) { return op_table.at(static_cast<std::size_t>(op)); }

}  // namespace clkit::graph
