#include "transforms/numbers.hpp"

namespace clkit::test {
namespace {

using X = const Tensor&;

constexpr const char* histogram_source = R"(
  kernel void histogram(global const float* x, global int* counts, global float* scaled, float scale) {
    const size_t i = get_global_id(0);
    atomic_inc(counts + (int)x[i]);
    scaled[i] = scale * x[i];
  })";

std::vector<Tensor> histogram(X x, double scale) {
  return KernelOp{histogram_source, "histogram"}({x}, {{{3}, DType::int32}, {x.shape()}}, {x.size()},
                                                 {scale});
}

TEST_CASE("an ElementwiseOp broadcasts, promotes and fuses like a built-in op" *
          doctest::test_suite("small")) {
  const ElementwiseOp leaky{"x > 0 ? x : y * x", {"x > 0 ? 1 : y", "x > 0 ? 0 : x"}};
  const Tensor x = tensor<int>({-4, 2, -8, 6, -2}, {5, 1});
  const Tensor slopes = tensor<float>({0.5, 0.25});
  Tensor result;
  CHECK(cost_of([&] { result = sum(leaky(x * 2, slopes) + 1, 1).block_until_ready(); }).kernels == 1);
  CHECK(floats(result) == Floats{-4, 10, -10, 26, -1});

  const auto twice = [&](X t, X slope) {
    return fori_loop(0, 2, [&](X, X u) { return leaky(u, slope); }, t);
  };
  const auto f = [&](X s) { return sum(vmap(twice, {unmapped, 0})(x * 1.0F, s)); };
  CHECK(floats(jit(grad(f))(slopes)) == Floats{-14, -7});
}

TEST_CASE("an ElementwiseOp wraps to a narrow dtype, and takes four operands") {
  const ElementwiseOp mix{"x * y + z - (T)sizeof(w)"};
  const Tensor result = mix(tensor<std::int8_t>({100, 1}), 3, 1, false);
  CHECK(result.dtype() == DType::int8);
  CHECK(result.to_vector<int>() == Ints{297 - 256, 0});
}

TEST_CASE("an expression cannot leave its parentheses") {
  using namespace std::string_literals;
  for (const std::string& text : {"x); } kernel void k() { (0"s, "x) + (y"s, "(x"s, "x; 1"s, "({ x })"s,
                                  "x // "s, "x /* "s, "x\n#define T int\n"s, "x\n%:undef T\n"s, "(<% x %>)"s,
                                  "x ?\?/"s, "x \\"s, "'(' + x)"s, R"(_Pragma("once") x)"s, "x\0"s, " "s}) {
    INFO(text);
    CHECK_ERROR(ElementwiseOp{text}, BuildError, "ElementwiseOp");
    CHECK_ERROR((ElementwiseOp{"x", {text}}), BuildError, "ElementwiseOp");
  }
}

TEST_CASE("a mistake in the user's code is a BuildError with the log, and leaves no plan") {
  const Tensor x = tensor<float>({1});
  const auto f = jit([](X t) { return ElementwiseOp{"x + misspelt"}(t); });
  CHECK_ERROR(f(x), BuildError, "misspelt");
  CHECK(f.plan_count() == 0);
  CHECK_ERROR((KernelOp{"kernel void k() { misspelt; }", "k"}({}, {{{1}}}, {1})), BuildError, "misspelt");
  CHECK_ERROR(grad([](X t) { return sum(ElementwiseOp{"x * x"}(t)); })(x), TypeError, "x * x",
              "no derivative");
}

TEST_CASE("a KernelOp starts from zeros, inside jit and vmap and outside them" *
          doctest::test_suite("small")) {
  const Tensor x = tensor<float>({0, 2, 2, 1, 1, 1}, {2, 3});
  const auto f = jit([](X t) { return histogram(transpose(t), 10); });
  for (int round = 0; round < 2; ++round) {
    CHECK(histogram(x, 2)[0].to_vector<int>() == Ints{1, 3, 2});
    CHECK(floats(f(x)[1]) == Floats{0, 10, 20, 10, 20, 10});
  }
  const Explanation::Launch launch = f.explain(x).launches.back();
  CHECK(launch.kernel == "histogram");
  CHECK(launch.work_items == 6);
  CHECK(launch.bytes_moved == 60);
  CHECK(vmap([](X row) { return histogram(row, 1)[0]; })(x).to_vector<int>() == Ints{1, 0, 2, 0, 3, 0});
  CHECK(histogram(zeros({0}), 1)[0].to_vector<int>() == Ints{0, 0, 0});
}

TEST_CASE("a KernelOp's arguments are checked") {
  const Tensor x = tensor<float>({1});
  const KernelOp op{histogram_source, "histogram"};
  const std::vector<ResultSpec> results{{{3}, DType::int32}, {{1}}};
  CHECK_ERROR(op({tensor<int>({1})}, results, {1}, {1.0}), TypeError, "histogram", "expected global float*");
  CHECK_ERROR(op({x}, results, {1}), TypeError, "expected 4 arguments");
  CHECK_ERROR(op({x}, {{{-1}}}, {1}), ShapeError, "KernelOp", "negative");
  CHECK_ERROR(op({x}, results, {{1}, {1}, {1}}, {1.0}), RangeError, "offset");
  CHECK_ERROR((KernelOp{histogram_source, "other"}({x}, results, {1})), Error, "other");
  CHECK_ERROR(grad([](X t) { return sum(histogram(t, 1)[1]); })(x), TypeError, "'histogram'", "custom_vjp");
}

TEST_CASE("a custom rule replaces the derivative in both modes, under vmap and in loops") {
  const auto square = [](X x) { return x * x; };
  const auto rule = [](X x, X value, X change) { return (x + value) * change; };
  const auto all = [](const auto& f, X x) {
    const auto looped = [&](X t) { return fori_loop(0, 2, [&](X, X u) { return f(u); }, t); };
    const Tensor mapped = grad([&](X t) { return sum(vmap(f)(t)); })(stack({x, x + 1}));
    return stack({f(x), grad(f)(x), jvp(f, x, 1.0).second, grad(grad(f))(x), grad(looped)(x), mapped[1]});
  };
  const auto results = jit([&](X x) {
    return std::array{all(custom_vjp(square, rule), x), all(custom_jvp(square, rule), x)};
  })(tensor(2.0F));
  for (const Tensor& result : results) CHECK(floats(result) == Floats{4, 6, 6, 7, 120, 12});
}

TEST_CASE("a custom rule must fit, and may not hide a tensor that is being differentiated") {
  const Tensor x = tensor<float>({1, 2});
  const auto same = [](X t) { return t; };
  CHECK_ERROR(custom_vjp(same, [](X, X, X change) { return sum(change); })(x), ShapeError, "custom_vjp",
              "float32[]");
  CHECK_ERROR(custom_jvp(same, [](X, X, X change) { return std::vector{change, change}; })(x), ShapeError,
              "custom_jvp");
  const auto hiding = [&](X scale) {
    return sum(custom_vjp([&](X t) { return t * scale; }, [](X, X, X change) { return change; })(x));
  };
  CHECK_ERROR(grad(hiding)(2.0), TypeError, "closes over");
  CHECK_ERROR(jvp(hiding, 2.0, 1.0), TypeError, "closes over");
}

}  // namespace
}  // namespace clkit::test
