#include "numpy.hpp"

namespace clkit::test {
namespace {

TEST_CASE("searchsorted and isin agree with NumPy") {
  const Tensor line = given("line", "np.sort(np.tile(edges('float32'), 2))");
  const Tensor x = given("x", "np.concatenate([edges('float32'), sample(15)]).reshape(5, 10)");
  const Tensor n = given("n", "sample(40, 'int8')");
  const Tensor steps = given("steps", "np.uint32([0, 2, 2, 5])");
  check_plan([&]() -> Expectations {
    return {
        {"np.searchsorted(line, x)", searchsorted(line, x)},
        {"np.searchsorted(line, x, 'right')", searchsorted(line, x, Side::right)},
        {"np.searchsorted(steps, n, 'right')", searchsorted(steps, n, Side::right)},
        {"np.searchsorted(steps, -1)", searchsorted(steps, -1)},
        {"np.searchsorted(steps[:0], n)", searchsorted(steps[Slice{0, 0}], n)},
        {"np.isin(n, steps)", isin(n, steps)},
        {"np.isin(n, 3)", isin(n, 3)},
        {"np.isin(n, [])", isin(n, zeros({0}))},
        {"np.isin(x, line[::-1][:50])", isin(x, flip(line)[Slice{0, 50}])},
    };
  });
  CHECK_ERROR(searchsorted(x, 1), ShapeError, "searchsorted", "float32[5, 10]");
}

TEST_CASE("nonzero, masks and repeat by counts agree with NumPy") {
  const Tensor x =
      given("x", "np.float32(sample((4, 9), 'uint8') % 3) * np.float32([[1], [-1], [np.nan], [0]])");
  const Tensor times = given("times", "np.uint8([2, 0, 3, 1])");
  const std::vector<Tensor> coordinates = nonzero(x);
  REQUIRE(coordinates.size() == 2);
  check_numpy({
      {"np.nonzero(x)[0]", coordinates[0]},
      {"np.nonzero(x)[1]", coordinates[1]},
      {"np.nonzero(x[:0])[1]", nonzero(x[Slice{0, 0}])[1]},
      {"x[x > 0]", x[x > 0]},
      {"x[x > 9]", x[x > 9]},
      {"x[times > 1]", x[times > 1]},
      {"x[True]", x[tensor(true)]},
      {"np.repeat(x, times, 0)", repeat(x, times, 0)},
      {"np.repeat(times, 2)", repeat(times, tensor(2))},
  });
  CHECK_ERROR(nonzero(tensor(1)), ShapeError, "nonzero", "int32[]");
  CHECK_ERROR(times[x > 0], ShapeError, "mask [4, 9]", "uint8[4]");
  CHECK_ERROR(repeat(x, times, 1), ShapeError, "repeat", "[4]", "[9]");
  CHECK_ERROR(repeat(times, tensor(-2)), RangeError, "repeat", "count");
  CHECK_ERROR(repeat(times, tensor(1.5F)), TypeError, "repeat", "float32");
}

TEST_CASE("nonzero finds the elements of a mask of any length and density") {
  for (const std::string length : {"1", "300_007"}) {
    for (const std::string share : {"0.00001", "0.5", "1"}) {
      CAPTURE(length);
      CAPTURE(share);
      let("length", length);
      const Tensor mask = given("mask", "np.random.RandomState(1).rand(length) < " + share);
      check_numpy("np.nonzero(mask)[0]", nonzero(mask)[0]);
    }
  }
}

TEST_CASE("the unique functions agree with NumPy") {
  const Tensor x = given("x", "np.float32(sample((6, 7), 'int8'))");
  let("found", "np.unique(x.ravel(), True, True, True)");
  const auto [values, indices, inverse, counts] = unique_all(x);
  check_numpy({{"found[0]", values},
               {"found[1]", indices},
               {"found[2].reshape(6, 7)", inverse},
               {"found[3]", counts}});
  check_numpy("found[0]", unique_values(x));
  check_numpy("found[3]", unique_counts(x).counts);
  check_numpy("found[2].reshape(6, 7)", unique_inverse(x).inverse_indices);

  const Tensor odd = given("odd", "np.resize(np.float32([np.nan, -0.0, 0]), (6, 7))");
  const UniqueCounts found = unique_counts(odd);
  check_numpy({{"np.float32([-0.0] + [np.nan] * 14)", found.values}, {"[28] + [1] * 14", found.counts}});
  const UniqueAll none = unique_all(zeros({2, 0}));
  CHECK(none.counts.shape() == Shape{0});
  CHECK(none.inverse_indices.shape() == Shape{2, 0});
}

TEST_CASE("ops whose shape depends on values say so inside jit") {
  const Tensor x = tensor<int>({1, 0});
  const auto traced = [&](const std::function<Tensor(const Tensor&)>& f) { return jit(f)(x); };
  CHECK_ERROR(traced([](const Tensor& t) { return nonzero(t)[0]; }), CaptureError, "nonzero",
              "depends on the values");
  CHECK_ERROR(traced([](const Tensor& t) { return unique_values(t); }), CaptureError, "unique_values",
              "depends");
  CHECK_ERROR(traced([](const Tensor& t) { return t[t > 0]; }), CaptureError, "operator[]", "depends");
  CHECK_ERROR(traced([](const Tensor& t) { return repeat(t, t); }), CaptureError, "repeat", "depends");
}

}  // namespace
}  // namespace clkit::test
