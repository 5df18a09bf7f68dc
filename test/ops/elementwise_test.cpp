#include "numpy.hpp"

namespace clkit::test {
namespace {

Expectations comparisons(const Tensor& x, const Tensor& y) {
  return {
      {"x == y", x == y},
      {"x != y", x != y},
      {"x < y", x < y},
      {"x <= y", x <= y},
      {"x > y", x > y},
      {"x >= y", x >= y},
      {"np.logical_and(x, y)", x && y},
      {"np.logical_or(x, y)", x || y},
      {"np.logical_xor(x, y)", logical_xor(x, y)},
      {"np.logical_not(x)", !x},
      {"np.isnan(x)", isnan(x)},
      {"np.isinf(x)", isinf(x)},
      {"np.isfinite(x)", isfinite(x)},
      {"np.signbit(x) & (x == x)", signbit(x) && x == x},
  };
}

Expectations arithmetic(const Tensor& x, const Tensor& y) {
  Expectations results{
      {"x + y", x + y},
      {"numeric(x) - y", x - y},
      {"x * y", x * y},
      {"x * x", square(x)},
      {"-numeric(x)", -x},
      {"x", +x},
      {"abs(x)", abs(x)},
      {"np.sign(numeric(x)).astype(x.dtype)", sign(x)},
      {"np.where(x, y, x)", where(x, y, x)},
      {"numeric(x) % y", x % y},
      // Either zero is the larger of the two.
      {"Near(np.maximum(x, y), x.dtype)", maximum(x, y)},
      {"Near(np.minimum(x, y), x.dtype)", minimum(x, y)},
      {"Near(np.clip(x, y, np.ones_like(x)), x.dtype)", clip(x, y, true)},
  };
  const Expectations floats{
      {"np.floor(x)", floor(x)},
      {"np.ceil(x)", ceil(x)},
      {"np.rint(x)", round(x)},
      {"np.trunc(x)", trunc(x)},
  };
  if (is_floating(x.dtype())) {
    results.insert(floats.begin(), floats.end());
    results["np.copysign(x, np.where(y == y, y, x))"] = copysign(x, where(y == y, y, x));
    results["next_after(x, y, T)"] = nextafter(x, y);
    results["Near(x.astype(np.promote_types(x.dtype, 'float32')) // y, x.dtype, 3)"] = floor_divide(x, y);
    results["precise(np.divide, x, y, ulps=2.5)"] = x / y;
    results["precise(np.reciprocal, x, ulps=2.5)"] = reciprocal(x);
    return results;
  }
  results["x.copy()"] = floor(ceil(round(trunc(x))));
  results["numeric(x) // y"] = floor_divide(x, y);
  results["precise(np.divide, x, y, ulps=2.5)"] = x / y;
  results["x & y"] = x & y;
  results["x | y"] = x | y;
  results["x ^ y"] = x ^ y;
  results["~x"] = ~x;
  if (x.dtype() == DType::boolean) return results;
  results["x << y"] = x << y;
  results["x >> y"] = x >> y;
  // NumPy refuses negative powers.
  results["np.where(y < 0, (abs(x) == 1) * x ** (y % 2), x ** np.maximum(y, 0))"] = pow(x, y);
  return results;
}

Expectations conversions(const Tensor& x) {
  Expectations results;
  for (const DType dtype : every_dtype) {
    const std::string name = "'" + std::string{to_string(dtype)} + "'";
    const bool may_not_fit = is_floating(x.dtype()) && is_integer(dtype);
    results[(may_not_fit ? "truncated(x, " : "convert(x, ") + name + ")"] = astype(x, dtype);
  }
  return results;
}

Expectations exact_ops(const Tensor& x, const Tensor& y) {
  Expectations results = comparisons(x, y);
  results.merge(arithmetic(x, y));
  results.merge(conversions(x));
  return results;
}

/// The bounds are those of the OpenCL C specification, for the full profile.
Expectations transcendental_ops(const Tensor& x, const Tensor& y) {
  return {
      {"precise(np.sqrt, x, ulps=3)", sqrt(x)},
      {"precise(lambda a: 1 / np.sqrt(a), x, ulps=2)", rsqrt(x)},
      {"precise(np.exp, x, ulps=3)", exp(x)},
      {"precise(np.expm1, x, ulps=3)", expm1(x)},
      {"precise(np.log, x, ulps=3)", log(x)},
      {"precise(np.log1p, x, ulps=2)", log1p(x)},
      {"precise(np.log2, x, ulps=3)", log2(x)},
      {"precise(np.log10, x, ulps=3)", log10(x)},
      {"precise(np.sin, x, ulps=4)", sin(x)},
      {"precise(np.cos, x, ulps=4)", cos(x)},
      {"precise(np.tan, x, ulps=5)", tan(x)},
      {"precise(np.arcsin, x, ulps=4)", asin(x)},
      {"precise(np.arccos, x, ulps=4)", acos(x)},
      {"precise(np.arctan, x, ulps=5)", atan(x)},
      {"precise(np.sinh, x, ulps=4)", sinh(x)},
      {"precise(np.cosh, x, ulps=4)", cosh(x)},
      {"precise(np.tanh, x, ulps=5)", tanh(x)},
      {"precise(np.arcsinh, x, ulps=4)", asinh(x)},
      {"precise(np.arccosh, x, ulps=4)", acosh(x)},
      {"precise(np.arctanh, x, ulps=5)", atanh(x)},
      {"precise(erf, x, ulps=16)", erf(x)},
      {"precise(np.power, x, y, ulps=16)", pow(x, y)},
      {"precise(lambda a: a**3, x, ulps=16)", pow(x, 3)},
      {"precise(np.arctan2, x, y, ulps=6)", atan2(x, y)},
      {"precise(np.hypot, x, y, ulps=4)", hypot(x, y)},
      // A negative operand cancels against the logarithm, which is under 1.
      {"precise(np.logaddexp, x, y, ulps=1, slack=3 * np.finfo(np.promote_types(x.dtype, 'float32')).eps)",
       logaddexp(x, y)},
  };
}

using Ops = Expectations (*)(const Tensor&, const Tensor&);

void check_in_vectors(Ops ops, DType dtype) {
  CAPTURE(dtype);
  let_dtype(dtype);
  const Tensor x = given("x", "pairs(T)[0]", dtype);
  const Tensor y = given("y", "pairs(T)[1]", dtype);
  check_numpy(jit(ops)(x, y));
}

/// The tensors of one element each, put together on the host.
template <class T, class... Others>
Tensor collected(const std::vector<Tensor>& elements) {
  if constexpr (sizeof...(Others) > 0) {
    if (elements[0].dtype() != dtype_of<T>) return collected<Others...>(elements);
  }
  std::vector<T> values;
  values.reserve(elements.size());
  for (const Tensor& element : elements) values.push_back(element.item<T>());
  return tensor(values);
}

/// A kernel over one element has no vectors, and OpenCL C gives its operators other meanings.
template <class T>
void check_one_at_a_time(Ops ops) {
  CAPTURE(dtype_of<T>);
  let_dtype(dtype_of<T>);
  const std::vector<T> x = given("x", "hardest_pairs(T)[0]", dtype_of<T>).template to_vector<T>();
  const std::vector<T> y = given("y", "hardest_pairs(T)[1]", dtype_of<T>).template to_vector<T>();
  const auto plan = jit(ops);
  std::map<std::string, std::vector<Tensor>> results;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (const auto& [expected, result] : plan(tensor<T>(x[i]), tensor<T>(y[i])))
      results[expected].push_back(result);
  }
  for (const auto& [expected, elements] : results) {
    check_numpy(
        expected,
        collected<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                  std::uint32_t, std::uint64_t, half, bfloat16, float, double>(elements));
  }
}

TEST_CASE("exact elementwise ops agree with NumPy on every pair of edge values") {
  for (const DType dtype : every_dtype) check_in_vectors(exact_ops, dtype);
}

TEST_CASE("transcendental ops are within OpenCL's bounds on every pair of edge values") {
  for (const DType dtype : {DType::float16, DType::bfloat16, DType::float32, DType::float64}) {
    check_in_vectors(transcendental_ops, dtype);
  }
}

TEST_CASE("elementwise ops agree with NumPy on single elements") {
  check_one_at_a_time<std::int32_t>(exact_ops);
  check_one_at_a_time<half>(exact_ops);
  check_one_at_a_time<float>(exact_ops);
}

TEST_CASE("elementwise ops agree with NumPy on single elements of the other dtypes" * ON_REQUEST("soak")) {
  check_one_at_a_time<bool>(exact_ops);
  check_one_at_a_time<std::int8_t>(exact_ops);
  check_one_at_a_time<std::int16_t>(exact_ops);
  check_one_at_a_time<std::int64_t>(exact_ops);
  check_one_at_a_time<std::uint8_t>(exact_ops);
  check_one_at_a_time<std::uint16_t>(exact_ops);
  check_one_at_a_time<std::uint32_t>(exact_ops);
  check_one_at_a_time<std::uint64_t>(exact_ops);
  check_one_at_a_time<bfloat16>(exact_ops);
  check_one_at_a_time<double>(exact_ops);
  check_one_at_a_time<float>(transcendental_ops);
  check_one_at_a_time<double>(transcendental_ops);
}

TEST_CASE("elementwise ops broadcast, and read views in logical order") {
  const Tensor a = given("a", "sample((7, 7))");
  const Tensor b = given("b", "sample((7, 7), seed=1)");
  const Tensor column = given("column", "sample((3, 1, 1), 'int16')");
  const Tensor none = given("none", "sample((0, 1, 7))");
  check_plan([&]() -> Expectations {
    return {
        {"a + b.T", a + transpose(b)},
        {"a * column", a * column},
        {"np.where(column > 0, a, b[0])", where(column > 0, a, b[0])},
        {"a + none", a + none},
        {"precise(np.exp, column, ulps=3)", exp(column)},
        {"a.view('int32')", bitcast(a, DType::int32)},
    };
  });
}

TEST_CASE("floor_divide rounds down, and remainder has the sign of the divisor") {
  const Tensor x = tensor<int>({-9});
  CHECK(floor_divide(x, 4).item<int>() == -3);
  CHECK(remainder(x, 4).item<int>() == 3);
}

TEST_CASE("integer division is exact beside multiples, at every magnitude and for every kind of divisor") {
  for (const DType dtype : {DType::int32, DType::uint32, DType::int64, DType::uint64}) {
    CAPTURE(dtype);
    let_dtype(dtype);
    const Tensor x = given("x", "beside_multiples(T)", dtype);
    const int seven = is_signed_integer(dtype) ? -7 : 7;
    REQUIRE(x.dtype() == dtype);
    check_plan([&]() -> Expectations {
      return {{"x // x[-1]", floor_divide(x, x[-1])},
              {"x % x[-1]", x % x[-1]},
              {"x // " + std::to_string(seven), floor_divide(x, seven)},
              {"x % 16", x % 16}};
    });
    check_numpy("x % 49", x % 49);
  }
}

TEST_CASE("elementwise ops refuse operands that do not fit") {
  const Tensor x = zeros({2, 3});
  CHECK_ERROR(x + zeros({4}), ShapeError, "add", "float32[2, 3]", "float32[4]");
  CHECK_ERROR(x & x, TypeError, "bitwise_and", "float32");
  CHECK_ERROR(zeros({2}, DType::uint8) + 300, RangeError, "add", "300", "uint8");
  CHECK_ERROR(bitcast(x, DType::int64), TypeError, "bitcast", "float32[2, 3]", "int64");
}

}  // namespace
}  // namespace clkit::test
