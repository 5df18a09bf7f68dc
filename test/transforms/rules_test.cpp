// Every row of the op table has a case here, which is checked against finite differences and against a loop.

#include "transforms/arguments.hpp"
#include "transforms/numbers.hpp"

namespace clkit::test {
namespace {

using graph::Op;
using X = const Tensor&;
using Tensors = std::vector<Tensor>;
using Point = std::pair<Tensor, Tensor>;

/// The derivatives that a case has, each including those before it.
enum class Depth : std::uint8_t { forward, reverse, second };

/// A function of two float64[3, 4] with values between 0.1 and 0.9.
struct RuleCase {
  Op op;
  Tensor (*function)(X x, X y);
  Depth depth = Depth::second;
  double tolerance = 1e-6;
};

/// Whole numbers from 0 to 3.
Tensor digits(X x) { return astype(x * 4, DType::int32); }

Tensor cubed_by_kernel(X x) {
  const KernelOp cube{R"(kernel void cube(global const double* x, global double* y) {
                           y[get_global_id(0)] = pown(x[get_global_id(0)], 3);
                         })",
                      "cube"};
  const auto function = [&](X t) { return cube({t}, {{t.shape(), t.dtype()}}, {t.size()})[0]; };
  return custom_vjp(function, [](X t, X value, X change) { return 3 * value / t * change; })(x);
}

Tensor recurrence(X x, X y) {
  const auto step = [&](X state, X row) { return std::pair{state * row + sum(state * y[1]), state * state}; };
  const auto [last, squares] = scan(step, y[0], x);
  return squares + last;
}

Tensor grown(X x, X y) {
  return while_loop([](X t) { return sum(t) < 24; }, [&](X t) { return t + t * y; }, x);
}

// clang-format off
#define UNARY(name) {Op::name, [](X x, X) { return name(x); }}
#define BINARY(name) {Op::name, [](X x, X y) { return name(x, y); }}
#define WHOLE(name) {Op::name, [](X x, X y) { return name(digits(x), digits(y)) * x; }}
#define STEPS(name) {Op::name, [](X x, X y) { return name(x * 7 - 3) * y; }}
#define ALONG(name) {Op::name, [](X x, X y) { return expand_dims(name(x, 0), 0) * expand_dims(name(y, 1), 1) * x; }}
const std::vector<RuleCase>& rule_cases() {
  static const std::vector<RuleCase> cases{
      {Op::input, [](X x, X) { return x; }},
      {Op::scalar, [](X x, X) { return x * 0.1; }},
      {Op::constant, [](X x, X) { return relu(x - 0.5); }},
      {Op::iota, [](X x, X) { return x * arange(4); }},
      {Op::reshape, [](X x, X y) { return reshape(reshape(x, {2, 6}) * reshape(y, {2, 6}), {3, 4}); }},
      {Op::stop_gradient, [](X x, X y) { return stop_gradient(floor(x * 4)) * y; }},
      {Op::broadcast, [](X x, X y) { return x[1] * y * x[2, 3]; }},
      {Op::move_axis, [](X x, X y) { return reshape(moveaxis(reshape(x, {3, 2, 2}), 0, 2), {3, 4}) * y; }},
      {Op::slice, [](X x, X y) { return tile(x[ellipsis, Slice{3, {}, -2}], {2}) * y; }},
      {Op::spread, [](X x, X y) { return concat({x[Slice{0, 1}], y[Slice{1}]}) * x; }},
      {Op::roll, [](X x, X y) { return roll(x, 1, 1) * y; }},
      {Op::gather, [](X x, X y) { return take_along_axis(x, digits(y)) * x; }},
      {Op::checked, [](X x, X y) { return take(y, -digits(x[0]), 1) * x; }},
      {Op::cast, [](X x, X y) { return astype(x, DType::float32) * y; }, Depth::second, 2e-2},
      {Op::bitcast, [](X x, X) { return (bitcast(x, DType::int64) >> 52) * x; }},
      {Op::select, [](X x, X y) { return where(x < y, x * x, y); }},
      BINARY(add), BINARY(subtract), BINARY(multiply), BINARY(divide), BINARY(floor_divide), BINARY(remainder),
      BINARY(pow), BINARY(maximum), BINARY(minimum), BINARY(atan2), BINARY(hypot), BINARY(nextafter),
      {Op::copysign, [](X x, X y) { return copysign(x - 0.5, y - 0.5); }},
      WHOLE(equal), WHOLE(not_equal), WHOLE(less), WHOLE(less_equal), WHOLE(bitwise_and), WHOLE(bitwise_or),
      WHOLE(bitwise_xor), WHOLE(bitwise_left_shift), WHOLE(bitwise_right_shift),
      {Op::bitwise_invert, [](X x, X) { return ~digits(x) * x; }},
      STEPS(abs), STEPS(signbit), STEPS(floor), STEPS(ceil), STEPS(round), STEPS(trunc),
      UNARY(negative), UNARY(sqrt), UNARY(rsqrt), UNARY(exp), UNARY(expm1), UNARY(log), UNARY(log1p),
      UNARY(log2), UNARY(log10), UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan),
      UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(asinh), UNARY(atanh), UNARY(erf),
      {Op::acosh, [](X x, X) { return acosh(x + 1); }},
      {Op::custom, [](X x, X y) { return ElementwiseOp{"x * x / y", {"2 * x / y", "-x * x / (y * y)"}}(x, y); },
       Depth::reverse},
      ALONG(sum), ALONG(prod), ALONG(max), ALONG(min), ALONG(argmax), ALONG(argmin),
      {Op::cumulative_sum, [](X x, X) { return cumulative_sum(x, 0) * x; }},
      {Op::cumulative_prod, [](X x, X) { return cumulative_prod(x, 1); }},
      {Op::sort, [](X x, X) { return sort(x, Order::descending) * x; }},
      {Op::argsort, [](X x, X) { return argsort(x, Order::descending) * x; }},
      {Op::scatter_add, [](X x, X y) { return scatter_add(y, digits(y), x * x, 1); }},
      {Op::scan, recurrence},
      {Op::while_loop, grown, Depth::forward},
      {Op::cond, [](X x, X y) { return cond(x[0, 0] < 0.5, [&] { return x * y; }, [&] { return x / y; }); }},
      {Op::custom_kernel, [](X x, X) { return cubed_by_kernel(x); }},
      {Op::custom_derivative, [](X x, X) {
         return custom_jvp([](X t) { return t * t; }, [](X t, X, X change) { return 2 * t * change; })(x);
       }},
      {Op::result, [](X x, X y) { return fori_loop(0, 3, [&](X, X t) { return t * y + t * t; }, x); }},
  };
  return cases;
}
#undef UNARY
#undef BINARY
#undef WHOLE
#undef STEPS
#undef ALONG
// clang-format on

Point point(unsigned seed, const Shape& shape = {3, 4}) {
  return {uniform(shape, 0.1, 0.9, seed), uniform(shape, 0.1, 0.9, seed + 1)};
}

/// A function of a case and some tensors, for all the cases that have `depth`, as one plan.
template <class F>
auto for_cases(Depth depth, F function) {
  return jit([=](const auto&... arguments) {
    std::vector<decltype(function(rule_cases()[0], arguments...))> results(rule_cases().size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (rule_cases()[i].depth >= depth) results[i] = function(rule_cases()[i], arguments...);
    }
    return results;
  });
}

auto function_of(const RuleCase& each) {
  return [&](const Point& at) { return each.function(at.first, at.second); };
}

Tensors value_of(const RuleCase& each, const Point& at) { return {function_of(each)(at)}; }

/// The gradient of the sum of the results, with weights.
Point gradient_of(const RuleCase& each, const Point& at, X weights) {
  return vjp(function_of(each), at).second(weights);
}

using Table = std::vector<Doubles>;

/// The elements of each case's tensors.
Table table_of(const std::vector<Tensors>& results) {
  Table table;
  for (const Tensors& tensors : results) {
    Doubles& row = table.emplace_back();
    for (const Tensor& each : tensors) std::ranges::copy(doubles(each), std::back_inserter(row));
  }
  return table;
}

/// Central differences of `function` at a point, in a direction that lists both its tensors' elements.
Table differences(const std::function<std::vector<Tensors>(const Point&)>& function, const Point& at,
                  const Doubles& direction) {
  constexpr double step = 4e-6;
  const auto moved = [&](double distance) {
    Doubles values = table_of({tree_leaves(at)})[0];
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += distance * direction[i];
    const std::span all{values};
    return table_of(function({tensor(all.first(12), {3, 4}), tensor(all.last(12), {3, 4})}));
  };
  Table table = moved(step);
  const Table before = moved(-step);
  for (std::size_t i = 0; i < table.size(); ++i) {
    for (std::size_t j = 0; j < table[i].size(); ++j) table[i][j] = (table[i][j] - before[i][j]) / (2 * step);
  }
  return table;
}

void check_cases(Depth depth, const Table& actual, const Table& expected) {
  for (std::size_t i = 0; i < rule_cases().size(); ++i) {
    const RuleCase& each = rule_cases()[i];
    if (each.depth < depth) continue;
    INFO(graph::info(each.op).name);
    CHECK(!expected[i].empty());
    CHECK(error_of(actual[i], expected[i]) < each.tolerance);
  }
}

void check_batching(const std::vector<MappedAxis>& axes) {
  constexpr int members = 5;
  const auto values = for_cases(Depth::forward, value_of);
  const Point batch = point(7, {members, 3, 4});
  const auto member = [&](X all, int argument, int i) { return all[axes[argument] ? i : 0]; };
  Table expected(rule_cases().size());
  for (int i = 0; i < members; ++i) {
    const Table one = table_of(values(Point{member(batch.first, 0, i), member(batch.second, 1, i)}));
    for (std::size_t j = 0; j < one.size(); ++j) std::ranges::copy(one[j], std::back_inserter(expected[j]));
  }
  const auto mapped = for_cases(Depth::forward, [&](const RuleCase& each, X x, X y) {
    return Tensors{vmap(each.function, axes)(x, y)};
  });
  const auto placed = [&](X all, int argument) {
    return axes[argument] ? moveaxis(all, 0, *axes[argument]) : all[0];
  };
  check_cases(Depth::forward, table_of(mapped(placed(batch.first, 0), placed(batch.second, 1))), expected);
}

TEST_CASE("every primitive has a case whose graph uses it") {
  const std::vector<graph::Type> types(2, {DType::float64, {3, 4}});
  for (const graph::OpInfo& row : graph::op_table()) {
    // The compiler makes these out of loops, after all transforms.
    if (row.op == Op::repeat || row.op == Op::repeated || row.op == Op::sweep) continue;
    // Its shape depends on values, so transforms refuse the ops that make it.
    if (row.op == Op::rises) continue;
    INFO(row.name);
    const auto each = std::ranges::find(rule_cases(), row.op, &RuleCase::op);
    REQUIRE(each != rule_cases().end());
    const auto body = [&](const Tensors& in) { return Tensors{each->function(in[0], in[1])}; };
    const detail::TracedFunction traced = detail::trace_on("test", tree_leaves(point(1)), types, body);
    CHECK(std::ranges::contains(traced.graph.nodes, row.op, &graph::Node::op));
  }
}

TEST_CASE("every derivative rule agrees with finite differences") {
  const Point at = point(1);
  const Point direction = point(3);
  const Doubles along = table_of({tree_leaves(direction)})[0];
  const Tensor weights = uniform({3, 4}, -1, 1, 5);
  const auto values = for_cases(Depth::forward, value_of);

  const auto tangents =
      for_cases(Depth::forward, [](const RuleCase& each, const Point& p, const Point& change) {
        return Tensors{jvp(function_of(each), p, change).second};
      });
  check_cases(Depth::forward, table_of(tangents(at, direction)), differences(values, at, along));

  Table expected(rule_cases().size());
  const Doubles factors = doubles(weights);
  for (std::size_t element = 0; element < along.size(); ++element) {
    Doubles unit(along.size());
    unit[element] = 1;
    const Table column = differences(values, at, unit);
    for (std::size_t i = 0; i < column.size(); ++i)
      expected[i].push_back(std::inner_product(column[i].begin(), column[i].end(), factors.begin(), 0.0));
  }
  const auto gradients = for_cases(Depth::reverse, [&](const RuleCase& each, const Point& p) {
    return tree_leaves(gradient_of(each, p, weights));
  });
  check_cases(Depth::reverse, table_of(gradients(at)), expected);
}

TEST_CASE("every batching rule agrees with a loop") { check_batching({2, unmapped}); }

TEST_CASE("every batching rule agrees with a loop, whichever operands are mapped" * ON_REQUEST("soak")) {
  check_batching({unmapped, 0});
  check_batching({1, -1});
}

TEST_CASE("every second derivative agrees with finite differences of the first" * ON_REQUEST("soak")) {
  const Point at = point(1);
  const Point direction = point(3);
  const Tensor weights = uniform({3, 4}, -1, 1, 5);
  const auto gradient = [&](const RuleCase& each) {
    return [&](const Point& p) { return gradient_of(each, p, weights); };
  };
  const auto check = [&](const auto& product, const Table& expected) {
    check_cases(Depth::second, table_of(for_cases(Depth::second, product)(at)), expected);
  };
  const auto first = [&](const RuleCase& each, const Point& p) { return tree_leaves(gradient(each)(p)); };
  const Table expected =
      differences(for_cases(Depth::second, first), at, table_of({tree_leaves(direction)})[0]);
  check([&](const RuleCase& each,
            const Point& p) { return tree_leaves(jvp(gradient(each), p, direction).second); },
        expected);
  check([&](const RuleCase& each,
            const Point& p) { return tree_leaves(vjp(gradient(each), p).second(direction)); },
        expected);
}

}  // namespace
}  // namespace clkit::test
