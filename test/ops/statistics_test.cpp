#include "numpy.hpp"

namespace clkit::test {
namespace {

void check_reductions(DType dtype) {
  CAPTURE(dtype);
  let_dtype(dtype);
  // Each row has 35 ordinary values, and then two edge values.
  let("ends", "np.stack([edges(T), edges(T)[::-1]], 1)");
  const Tensor x = given("x", "np.hstack([sample((len(ends), 35), T, scale=1), ends])", dtype);
  const Tensor y = given("y", "sample((6, 37), T, scale=1)", dtype);
  check_plan([&]() -> Expectations {
    return {
        {"Near(x.max(1), x.dtype)", max(x, 1)},
        {"Near(x.min(1), x.dtype)", min(x, 1)},
        {"x.argmax(1)", argmax(x, 1)},
        {"x.argmin(1)", argmin(x, 1)},
        {"x.all(1)", all(x, 1)},
        {"x.any(1)", any(x, 1)},
        {"np.count_nonzero(x, 1)", count_nonzero(x, 1)},
        {"summed(lambda a: a.sum(1), x, steps=8)", sum(x, 1)},
        {"precise(lambda a: a.prod(1), y, ulps=37) if 'float' in T else y.prod(1)", prod(y, 1)},
        {"summed(lambda a: a.mean(1), floating(y), steps=8)", mean(y, 1)},
        {"precise(lambda a: a.var(1), y, ulps=10)", var(y, 1)},
    };
  });
}

TEST_CASE("reductions agree with NumPy for each kind of dtype") {
  for (const DType dtype : {DType::boolean, DType::int8, DType::uint64, DType::float16, DType::float32})
    check_reductions(dtype);
}

TEST_CASE("reductions agree with NumPy for every dtype" * ON_REQUEST("soak")) {
  for (const DType dtype : every_dtype) check_reductions(dtype);
}

TEST_CASE("reductions take any axes, and keep them on request") {
  const Tensor x = given("x", "sample((4, 5, 18))");
  const Tensor n = given("n", "sample((4, 5, 18), 'int32')");
  check_plan([&]() -> Expectations {
    return {
        {"n.sum()", sum(n)},
        {"n.sum((0, 2), keepdims=True)", sum(n, {-1, 0}, keepdims)},
        {"n.sum(())", sum(n, std::vector<int>{})},
        {"n.max(0)", max(n, 0)},
        {"n.argmin()", argmin(n)},
        {"n.argmax(1, keepdims=True)", argmax(n, 1, keepdims)},
        {"summed(lambda a: a.mean(0), x, steps=4)", mean(x, 0)},
        {"precise(lambda a: a.std(1, ddof=1), x, ulps=8)", stddev(x, 1, Correction{1})},
        // A difference of squares would lose every digit here.
        {"precise(np.var, n + 100000, ulps=10, slack=1e-3)", var(n + 100000)},
        {"np.diff(n)", diff(n)},
        {"np.diff(n, 3, 1)", diff(n, 1, 3)},
        {"np.diff(n, 9, 0)", diff(n, 0, 9)},
        {"np.diff(n > 0)", diff(n > 0)},
    };
  });
}

TEST_CASE("reductions of no elements give their identities, or refuse") {
  const Tensor x = given("x", "sample((3, 0))");
  check_plan([&]() -> Expectations {
    return {
        {"x.sum(1)", sum(x, 1)}, {"x.prod()", prod(x)},   {"x.mean(1)", mean(x, 1)}, {"x.var(1)", var(x, 1)},
        {"x.all(1)", all(x, 1)}, {"x.any(1)", any(x, 1)}, {"x.max(0)", max(x, 0)},
    };
  });
  CHECK_ERROR(max(x), ShapeError, "max", "float32[3, 0]", "no elements");
  CHECK_ERROR(argmin(x, 1), ShapeError, "argmin", "no elements");
  CHECK_ERROR(sum(x, 2), ShapeError, "sum", "no axis 2");
  CHECK_ERROR(mean(x, {0, -2}), ShapeError, "mean", "twice");
  CHECK_ERROR(diff(x, 0, -1), RangeError, "diff", "-1");
}

TEST_CASE("max and argmax find the first NaN") {
  const Tensor x = given("x", "np.float32([1, np.nan, 3, np.nan])");
  check_plan([&]() -> Expectations { return {{"np.float32('nan')", max(x)}, {"1", argmax(x)}}; });
}

TEST_CASE("a hundred million float32 ones add up") {
  CHECK(sum(ones({100'000'000})).item<float>() == doctest::Approx(1e8).epsilon(1e-6));
}

TEST_CASE("sums of narrow integers are exact on both sides of what 32 bits hold") {
  const auto check_sums = []<class T>(T value, std::int64_t most_in_int32) {
    for (const std::int64_t count : {most_in_int32 / 2 - 1, most_in_int32 - 1, most_in_int32 + 1}) {
      const Tensor total = sum(tensor(std::vector<T>(count, value)));
      CHECK(total.dtype() == (std::is_signed_v<T> ? DType::int64 : DType::uint64));
      CHECK(total.item<std::int64_t>() == count * value);
    }
  };
  check_sums(std::uint8_t{255}, 8'421'504);
  check_sums(std::uint16_t{65'535}, 32'768);
  check_sums(std::int16_t{-32'768}, 65'536);
}

TEST_CASE("more than 2^31 elements have the right sum, argmax and last element") {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 5;
  // The elements are computed where they are used, so this takes no memory.
  const auto results = jit([&] {
    const Tensor x = slice_update(ones({count}, DType::int8), -1, 7);
    return std::array{sum(x), argmax(x), x[-1], count_nonzero(x)};
  })();
  CHECK(results[0].item<std::int64_t>() == count + 6);
  CHECK(results[1].item<std::int64_t>() == count - 1);
  CHECK(results[2].item<int>() == 7);
  CHECK(results[3].item<std::int64_t>() == count);
}

}  // namespace
}  // namespace clkit::test
