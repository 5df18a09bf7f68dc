#include "transforms/numbers.hpp"

namespace clkit::test {
namespace {

using X = const Tensor&;
using Pair = std::pair<Tensor, Tensor>;

TEST_CASE("vmap maps each argument along its own axis, over trees, and nests") {
  const Tensor m = tensor(iota<float>(6), {2, 3});
  const auto dot = [](X a, X b) { return sum(a * b); };
  const Tensor product = vmap(vmap(dot, {unmapped, 1}), {0, unmapped})(m, tensor(iota<float>(6), {3, 2}));
  CHECK(floats(product) == Floats{10, 13, 28, 40});

  const auto f = [](const Pair& rows, X scale) { return Pair{rows.first + rows.second * scale, scale}; };
  const auto [mapped, repeated] = jit(vmap(f, 0, -1))(Pair{m, m}, 10);
  CHECK(mapped.shape() == Shape{3, 2});
  CHECK(floats(mapped) == Floats{0, 33, 11, 44, 22, 55});
  CHECK(repeated.to_vector<int>() == Ints{10, 10});
}

TEST_CASE("vmap takes batches of one and of none") {
  const auto f = jit(vmap([](X x) {
    return std::array{sort(x) + max(x),
                      fori_loop(
                          0, 2, [](X, X t) { return roll(t, 1); }, x),
                      while_loop([](X t) { return t[0] < 8; }, [](X t) { return 2 * t; }, x)};
  }));
  for (const Tensor& none : f(zeros({0, 3}))) {
    CHECK(none.shape() == Shape{0, 3});
    CHECK(floats(none).empty());
  }
  const auto [sorted, rolled, doubled] = f(tensor<float>({3, 1, 2}, {1, 3}));
  CHECK(floats(sorted) == Floats{4, 5, 6});
  CHECK(floats(rolled) == Floats{1, 2, 3});
  CHECK(floats(doubled) == Floats{12, 4, 8});
}

TEST_CASE("vmap refuses axes that do not fit") {
  const auto add = [](X a, X b) { return a + b; };
  const Tensor m = tensor(iota<float>(6), {2, 3});
  CHECK_ERROR(vmap(add, {0, 1})(m, m), ShapeError, "vmap", "float32[2, 3]", "extent 2");
  CHECK_ERROR(vmap(add, 2)(m, m), ShapeError, "vmap", "no axis 2");
  CHECK_ERROR(vmap(add, 0, 2)(m, m), ShapeError, "vmap", "no axis 2");
  CHECK_ERROR(vmap(add, {0, 0, 0})(m, m), ShapeError, "3 axes", "2 arguments");
  CHECK_ERROR(vmap(add, {unmapped})(m, m), ShapeError, "no argument is mapped");
}

TEST_CASE("each member of a mapped while_loop stops in its own time, inside one kernel" *
          doctest::test_suite("small")) {
  const auto collatz = [](X start) {
    const auto step = [](const Pair& s) {
      return Pair{where((s.first & 1) == 0, s.first >> 1, 3 * s.first + 1), s.second + 1};
    };
    return while_loop([](const Pair& s) { return s.first != 1; }, step, Pair{start, zeros_like(start)})
        .second;
  };
  Ints starts = iota(77);
  Ints expected;
  for (int& start : starts) {
    int steps = 0;
    for (int n = ++start; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    expected.push_back(steps);
  }
  const Tensor grid = tensor(starts, {7, 11});
  Tensor steps;
  const DriverCounts cost = cost_of([&] { steps = vmap(vmap(collatz))(grid); });
  CHECK(steps.to_vector<int>() == expected);
  CHECK(cost.kernels == 1);
  CHECK(cost.reads == 0);
}

TEST_CASE("what a member does not run cannot spoil its result, hang it, or make its gradient NaN") {
  const Tensor table = tensor<float>({1, 10, 100});
  const auto look_up = [&](X i) {
    return cond(i < 3, [&] { return take(table, i); }, [] { return zeros({}); });
  };
  const auto tail_sum = [&](X first) {
    const auto add = [&](X i, X total) { return total + take(table, i); };
    return fori_loop(first, 3, add, 0.0);
  };
  const auto count_down = [](X n) {
    const auto to_zero = [](X t) {
      return while_loop([](X u) { return u != 0; }, [](X u) { return u - 1; }, t);
    };
    return cond(n >= 0, to_zero, [](X t) { return t; }, n);
  };
  const auto root = [](X x) {
    return cond(x > 0, [](X t) { return sqrt(t); }, [](X t) { return 3 * t; }, x);
  };
  const auto f = jit([&](X i) {
    const Tensor x = (i - 1) * 2.0;
    return std::array{vmap(look_up)(i), vmap(tail_sum)(i), vmap(count_down)(x),
                      grad([&](X t) { return sum(vmap(root)(t)); })(x)};
  });
  const auto [found, sums, counted, slopes] = f(tensor<int>({0, 1, 3}));
  CHECK(floats(found) == Floats{1, 10, 0});
  CHECK(floats(sums) == Floats{111, 110, 0});
  CHECK(floats(counted) == Floats{-2, 0, 0});
  CHECK(floats(slopes) == Floats{3, 3, 0.25});
  CHECK_ERROR(floats(f(tensor<int>({0, 1, -4}))[0]), RangeError, "index -4");
}

TEST_CASE("jit, grad, vmap and a loop compose in every order") {
  using Function = std::function<Tensor(X)>;
  // Each acts on a function of single elements, and gives one. The loop applies it twice.
  const std::array<std::function<Function(const Function&)>, 4> transforms{
      [](const Function& f) -> Function { return jit(f); },
      [](const Function& f) -> Function { return grad([=](X x) { return sum(f(x)); }); },
      [](const Function& f) -> Function { return vmap(f); },
      [](const Function& f) -> Function {
        return [=](X x) { return fori_loop(0, 2, [&](X, X t) { return f(t); }, x); };
      }};
  const Tensor x = uniform({5}, -1, 1, 1);
  std::vector<Function> functions;
  std::vector<Doubles> expected;
  std::array order{0, 1, 2, 3};
  do {
    Function f = [](X t) { return t * t * t / 3; };
    for (const int i : order) f = transforms.at(i)(f);
    functions.push_back(f);
    const bool loops_over_slope = std::ranges::find(order, 1) < std::ranges::find(order, 3);
    for (double& value : expected.emplace_back(doubles(x)))
      value = loops_over_slope ? std::pow(value, 4) : std::pow(value, 8) / 9;
  } while (std::ranges::next_permutation(order).found);

  const std::vector<Tensor> results = jit([&](X t) {
    std::vector<Tensor> all;
    all.reserve(functions.size());
    for (const Function& f : functions) all.push_back(f(t));
    return all;
  })(x);
  for (std::size_t i = 0; i < functions.size(); ++i) {
    INFO(i);
    CHECK(error_of(results[i], expected[i]) < 1e-14);
    CHECK(error_of(functions[i](x), expected[i]) < 1e-14);
  }
}

}  // namespace
}  // namespace clkit::test
