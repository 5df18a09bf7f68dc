#include "transforms/numbers.hpp"

namespace clkit::test {
namespace {

using X = const Tensor&;
using Pair = std::pair<Tensor, Tensor>;

TEST_CASE("a cheap cond makes no wait, and runs in one kernel") {
  const Tensor x = tensor<float>({1, 2});
  const auto choose = [](X flag, X t) {
    return cond(flag, [](X u) { return Pair{u + 1, u}; }, [&](X u) { return Pair{-u, t * 2}; }, t);
  };
  for (const int flag : {0, 7}) {
    const Tensor condition = tensor<int>({flag});
    Pair result;
    const DriverCounts cost = cost_of([&] { result = choose(condition, x); });
    CHECK(floats(result.first) == (flag != 0 ? Floats{2, 3} : Floats{-1, -2}));
    CHECK(floats(result.second) == (flag != 0 ? Floats{1, 2} : Floats{2, 4}));
    CHECK(cost.kernels == 1);
    CHECK(cost.waits + cost.reads == 0);
  }
}

TEST_CASE("only the chosen branch of a costly cond runs, and only it has a derivative") {
  const auto f = [](X x, X at) {
    return cond(at < 2, [&](X t) { return sqrt(take(t, at)); }, [&](X t) { return sum(t) * 0.1; }, x);
  };
  const auto both = jit([&](X x, X at) {
    const auto [value, gradient] = value_and_grad(f)(x, at);
    return std::array{value, gradient, jvp([&](X t) { return f(t, at); }, x, x).second};
  });
  const Tensor x = tensor<double>({4, -1});
  const std::array<std::array<Doubles, 3>, 2> expected{
      {{{{2}, {0.25, 0}, {1}}}, {{{0.3}, {0.1, 0.1}, {0.3}}}}};
  for (const int i : {0, 1}) {
    const auto results = both(x, 5 * i);
    for (std::size_t j = 0; j < results.size(); ++j)
      CHECK(error_of(results.at(j), expected.at(i).at(j)) < 1e-15);
  }
}

TEST_CASE("a loop is traced once, and an elementwise one is one launch" * doctest::test_suite("small")) {
  int traces = 0;
  const auto fibonacci = [&](X i, const Pair& s) {
    ++traces;
    return Pair{s.second, s.first + s.second + i};
  };
  const Pair start{tensor<int>({0, 1, 2}), tensor<int>({1, 1, 1})};
  Pair end;
  CHECK(cost_of([&] { end = fori_loop(-2, 30, fibonacci, start); }).kernels == 1);
  CHECK(traces == 1);
  Ints first{0, 1, 2};
  for (int& a : first) {
    for (int i = -2, b = 1; i < 30; ++i) b += std::exchange(a, b) + i;
  }
  CHECK(end.first.to_vector<int>() == first);
  CHECK(fori_loop(5, 2, fibonacci, start).first.to_vector<int>() == Ints{0, 1, 2});

  const auto counted =
      jit([&](X from, X to, const Pair& s) { return fori_loop(from, to, fibonacci, s).first; });
  Tensor result;
  const DriverCounts cost = cost_of([&] { result = counted(-2, 30, start); });
  CHECK(cost.kernels == 1);
  CHECK(cost.reads == 0);
  CHECK(result.to_vector<int>() == first);
  CHECK(counted(5, 2, start).to_vector<int>() == Ints{0, 1, 2});
}

TEST_CASE("loops and branches nest inside one kernel, with any number of constants") {
  const auto f = jit([](X x) {
    const auto inner = [](X j, Tensor t) {
      for (int k = 1; k <= 40; ++k) t = t ^ (k * k);
      return cond(j < 1, [&] { return t + 1; }, [&] { return t * 3; });
    };
    return fori_loop(0, 4, [&](X i, X t) { return fori_loop(0, 3, inner, t) - i; }, x);
  });
  Ints expected = iota(21);
  for (int& t : expected) {
    for (int i = 0; i < 4; t -= i++) {
      for (int j = 0; j < 3; t = j++ < 1 ? t + 1 : t * 3) {
        for (int k = 1; k <= 40; ++k) t ^= k * k;
      }
    }
  }
  const Tensor x = tensor(iota(21));
  CHECK(f(x).to_vector<int>() == expected);
  CHECK(cost_of([&] { static_cast<void>(f(x)); }).kernels == 1);
}

TEST_CASE("an elementwise scan is one launch, in either order" * doctest::test_suite("small")) {
  constexpr int turns = 9;
  for (const auto& [width, order] :
       {std::pair{1, ScanOrder::first_to_last}, {301, ScanOrder::last_to_first}}) {
    const Tensor rows = uniform({turns, width}, -1, 1, 1, DType::float32);
    const Tensor rates = uniform({turns}, 0, 1, 2, DType::float32);
    const auto average = jit([way = order](const Pair& all) {
      const auto step = [](X mean, const Pair& row) {
        const Tensor next = mean + (row.first - mean) * row.second;
        return std::pair{next, std::tuple{next, astype(row.second * 100, DType::int8)}};
      };
      return scan(step, zeros_like(all.first[0]), all, way);
    });
    const Doubles x = doubles(rows);
    const Floats rate = floats(rates);
    Doubles mean(width);
    Doubles means(x.size());
    Ints percents(turns);
    for (int turn = 0; turn < turns; ++turn) {
      const int row = order == ScanOrder::first_to_last ? turn : turns - 1 - turn;
      for (int i = 0; i < width; ++i)
        means[row * width + i] = mean[i] += (x[row * width + i] - mean[i]) * rate[row];
      percents[row] = static_cast<int>(rate[row] * 100);
    }
    const auto [last, stacked] = average(Pair{rows, rates});
    CHECK(error_of(last, mean) < 1e-6);
    CHECK(error_of(std::get<0>(stacked), means) < 1e-6);
    CHECK(std::get<1>(stacked).to_vector<int>() == percents);
    CHECK(cost_of([&] { static_cast<void>(average(Pair{rows, rates})); }).kernels == 1);
  }
}

TEST_CASE("any other scan queues its turns without a wait" * doctest::test_suite("small")) {
  const auto step = [](X state, X row) { return Pair{roll(state, 1) + row, sum(state)}; };
  const Tensor start = tensor<float>({1, 0});
  const Tensor rows = tensor(iota<float>(6), {3, 2});
  Pair result;
  const DriverCounts cost = cost_of([&] { result = scan(step, start, rows, ScanOrder::last_to_first); });
  CHECK(cost.waits + cost.reads == 0);
  CHECK(floats(result.first) == Floats{7, 9});
  CHECK(floats(result.second) == Floats{15, 10, 1});

  const auto [same, none] = scan(step, start, tensor(Floats{}, {0, 2}));
  CHECK(floats(same) == Floats{1, 0});
  CHECK(none.shape() == Shape{0});
}

TEST_CASE("a loop that indexes makes no wait, and reports an index out of range afterwards") {
  const auto follow =
      jit([](X next) { return fori_loop(0, 500, [&](X, X at) { return take(next, at); }, 0); });
  const Tensor cycle = tensor<int>({1, 2, 0});
  Tensor end;
  const DriverCounts cost = cost_of([&] { end = follow(cycle); });
  CHECK(cost.waits + cost.reads == 0);
  CHECK(end.item<int>() == 500 % 3);
  CHECK_ERROR(follow(tensor<int>({5, 2, 1})).item<int>(), RangeError, "take", "index 5");
}

TEST_CASE("tensor bounds cost one read, and a while_loop over the whole state one a turn") {
  const auto rotate =
      jit([](X turns, X x) { return fori_loop(1, turns, [](X i, X t) { return roll(t, 1) + i; }, x); });
  const Tensor x = tensor<int>({0, 10, 20});
  Tensor result;
  CHECK(cost_of([&] { result = rotate(101, x); }).reads == 1);
  CHECK(result.to_vector<int>() == Ints{5070, 5050, 5060});
  CHECK(rotate(-4, x).to_vector<int>() == Ints{0, 10, 20});

  const auto is_small = [](X t) { return sum(t) < 200; };
  CHECK(cost_of([&] { result = while_loop(is_small, [](X t) { return 2 * t; }, x); }).reads == 4);
  CHECK(result.to_vector<int>() == Ints{0, 80, 160});
}

TEST_CASE("a number as the state takes the dtype that the body gives it") {
  const Tensor x = tensor(0.7);
  const auto [last, all] = scan([&](X total) { return Pair{total + x, total}; }, 0.1, 2);
  CHECK(last.item<double>() == 0.1 + 0.7 + 0.7);
  CHECK(doubles(all) == Doubles{0.1, 0.1 + 0.7});
}

TEST_CASE("numbers and formulas of them keep their digits in a loop, a branch and a transform") {
  const auto f = [](X x, X rate) {
    const Tensor rest = 1 - rate;
    const auto scaled = [&](X t) { return t * rest * rate * (1.0 / 3); };
    return std::array{fori_loop(
                          0, 1, [&](X, X t) { return scaled(t); }, x),
                      fori_loop(
                          0, 1, [&](X, X t) { return scaled(roll(t, 1)); }, x),
                      cond(x[0], scaled, scaled, x), vmap([&](X t) { return cond(t, scaled, scaled, t); })(x),
                      vmap(grad(scaled))(x)};
  };
  for (const Tensor& result : jit(f)(tensor<double>({1, 1}), 0.7))
    CHECK(error_of(result, Doubles(2, 0.07)) < 1e-16);
}

TEST_CASE("a scan inside a kernel takes narrow dtypes, inner loops and rows that it does not read" *
          doctest::test_suite("small")) {
  const auto step = [](const Pair& state, const Pair& row) {
    const Tensor halved =
        while_loop([](X t) { return t > 2; }, [](X t) { return t / 2; }, state.first + row.first);
    return std::pair{Pair{halved, state.second != (halved > 1.5)}, state.second};
  };
  const auto run = [&](X rows) {
    return scan(step, Pair{zeros({}, DType::float16), zeros({}, DType::boolean)}, Pair{rows, rows});
  };
  const Tensor rows = astype(tensor<float>({1, 2, 7, 3, 1, 0}, {2, 3}), DType::float16).eval();
  const auto [last, flags] = vmap(run, 1)(rows);
  CHECK(floats(last.first) == Floats{2, 1.5, 1.75});
  CHECK(last.second.to_vector<int>() == Ints{1, 1, 0});
  CHECK(flags.to_vector<int>() == Ints{0, 0, 0, 1, 0, 1});
}

TEST_CASE("the gradient of an elementwise loop takes a few launches, however long it is" *
          doctest::test_suite("small")) {
  constexpr int turns = 50;
  const auto gradient = jit(grad([](const Pair& p) {
    return sum(fori_loop(0, turns, [&](X, X t) { return t + p.second * t * (1 - t); }, p.first));
  }));
  const Pair at{uniform({37}, 0.1, 0.9, 1), tensor(0.05)};
  Doubles by_start;
  double by_rate = 0;
  for (double t : doubles(at.first)) {
    double slope = 0;
    by_start.push_back(1);
    for (int i = 0; i < turns; ++i, t += 0.05 * t * (1 - t)) {
      by_start.back() *= 1 + 0.05 * (1 - 2 * t);
      slope += 0.05 * (1 - 2 * t) * slope + t * (1 - t);
    }
    by_rate += slope;
  }
  Pair result;
  CHECK(cost_of([&] { result = gradient(at); }).kernels <= 3);
  CHECK(error_of(result.first, by_start) < 1e-13);
  CHECK(error_of(result.second, {by_rate}) < 1e-13);
}

TEST_CASE(
    "state that does not depend on the argument gets no derivative, so it makes no NaN and no refusal") {
  const auto f = [](X x) {
    const auto step = [](X, const Pair& s) {
      const Tensor later =
          while_loop([&](X t) { return t < s.second + 4; }, [](X t) { return t + 1; }, s.second);
      return Pair{s.first * (1 + sqrt(s.second)), later};
    };
    return fori_loop(0, 2, step, Pair{x, zeros({})}).first;
  };
  CHECK(floats(jit([&](X x) { return stack({jvp(f, x, 1.0).second, grad(f)(x)}); })(tensor(5.0F))) ==
        Floats{3, 3});
}

TEST_CASE("reverse mode through a loop of unknown length is refused with advice") {
  const auto halve = [](X t) { return t / 2; };
  const auto f = [&](X x) { return while_loop([](X t) { return t > 1; }, halve, x); };
  CHECK_ERROR(grad(f)(5.0), TypeError, "grad", "while_loop", "Use scan", "jvp");
  CHECK_ERROR(grad([&](X x, X n) { return fori_loop(0, n, [&](X, X t) { return halve(t); }, x); })(5.0, 3),
              TypeError, "tensor bounds");
  CHECK(jacfwd(f)(5.0).item<float>() == 0.125);
}

TEST_CASE("control flow refuses what changes its type") {
  const Tensor x = tensor<float>({1, 2});
  const auto same = [](X t) { return t; };
  const auto keep = [](X, X t) { return t; };
  const auto echo = [](X state, X row) { return Pair{state, row}; };
  CHECK_ERROR(
      fori_loop(0, 2, [](X, X t) { return sum(t); }, x), ShapeError, "fori_loop", "float32[]", "float32[2]");
  CHECK_ERROR(fori_loop(0, 2, [](X, X t) { return t > 0; }, x), TypeError, "from turn to turn");
  CHECK_ERROR(fori_loop(
                  0, 2, [](X, const std::vector<Tensor>&) { return std::vector<Tensor>{}; }, std::vector{x}),
              ShapeError, "fori_loop", "trees differ");
  CHECK_ERROR(fori_loop(0, ~std::size_t{0}, keep, x), RangeError, "18446744073709551615");
  CHECK_ERROR(fori_loop(0, 2.5, keep, x), TypeError, "0-d integer");
  CHECK_ERROR(fori_loop(0, tensor(2.0F), keep, x), TypeError, "0-d integer");
  CHECK_ERROR(while_loop([](X t) { return t > 0; }, same, x), ShapeError, "while_loop", "any() or all()");
  CHECK_ERROR(cond(x, same, same, x), ShapeError, "cond", "not one value");
  CHECK_ERROR(cond(tensor(true), same, [](X t) { return sum(t); }, x), ShapeError, "cond", "float32[]");
  CHECK_ERROR(scan(echo, x, tensor(1)), ShapeError, "scan", "first axis");
  CHECK_ERROR(scan([](X s, const Pair&) { return Pair{s, s}; }, x, Pair{x, zeros({3})}), ShapeError,
              "2 rows");
  CHECK_ERROR(scan([](X s) { return Pair{s, s}; }, x, -1), RangeError, "scan", "-1 turns");
}

}  // namespace
}  // namespace clkit::test
