#include "numpy.hpp"

namespace clkit::test {
namespace {

TEST_CASE("activations agree with their definitions, out to infinity") {
  let("times", "lambda x, chance: np.where(chance == 0, 0, x * chance)");
  let("tanh_gelu",
      "lambda x: times(x, 1 / (1 + np.exp(-2 * np.sqrt(2 / np.longdouble(np.pi)) * (x + 0.044715 * x**3))))");
  for (const DType dtype : {DType::float16, DType::float32, DType::float64}) {
    CAPTURE(dtype);
    let_dtype(dtype);
    let("eps", "np.finfo(np.promote_types(T, 'float32')).eps");
    const Tensor x = given("x", "np.concatenate([edges(T), sample(100, T)])");
    check_plan([&]() -> Expectations {
      return {
          {"Near(np.maximum(x, 0), T)", relu(x)},
          {"precise(lambda a: 1 / (1 + np.exp(-a)), x, ulps=8)", sigmoid(x)},
          // The error of erf is relative to 1, and stays where the sum cancels.
          {"precise(lambda a: times(a, (1 + erf(a / np.sqrt(2))) / 2), x, ulps=10, slack=16 * eps)", gelu(x)},
          {"precise(tanh_gelu, x, ulps=10, slack=eps)", gelu(x, Gelu::tanh)},
      };
    });
  }
}

TEST_CASE("softmax, logsumexp and layer_norm agree with their definitions") {
  const Tensor x = given("x", "sample((5, 70)) + np.float32([[0], [100], [-100], [1e4], [0]])");
  const Tensor odd =
      given("odd", "np.float32([[0, -np.inf], [-np.inf, -np.inf], [np.inf, 0], [np.nan, 0], [3e38, -3e38]])");
  const Tensor h = given("h", "sample((5, 70), 'float16')");
  const Tensor w = given("w", "sample(70, 'float16', 1)");
  let("log_softmax", "lambda x, axis=-1: x - logsumexp(x, axis, keepdims=True)");
  let("norm",
      "lambda x, axis=-1, eps=1e-5: (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + "
      "eps)");
  check_plan([&]() -> Expectations {
    return {
        {"precise(lambda a: np.exp(log_softmax(a)), x, ulps=24)", softmax(x)},
        {"precise(lambda a: np.exp(log_softmax(a, 0)), h, ulps=1)", softmax(h, 0)},
        {"precise(log_softmax, x, ulps=2, slack=1e-6)", log_softmax(x)},
        {"precise(lambda a: logsumexp(a, 1, True), x, ulps=4)", logsumexp(x, 1, keepdims)},
        {"precise(logsumexp, h, ulps=1)", logsumexp(h)},
        {"np.float32([0, -np.inf, np.inf, np.nan, 3e38])", logsumexp(odd, 1)},
        {"np.float32([[1, 0], [1, 0]])", softmax(odd)[Slice{.step = 4}]},
        {"np.full(5, -np.inf, 'float32')", logsumexp(x[Slice{}, Slice{0, 0}], 1)},
        {"x[:, :0]", softmax(x[Slice{}, Slice{0, 0}])},
        // The mean of a row is good to a few units in its last place.
        {"precise(norm, x, ulps=8, slack=2e-7 * abs(x).max(1, keepdims=True))", layer_norm(x)},
        {"precise(lambda a: norm(a, (0, 1), 0.5) * w + 2, h, ulps=1, slack=1e-5)",
         layer_norm(h, w, 2, {.axes = {0, 1}, .epsilon = 0.5})},
    };
  });
}

TEST_CASE("one_hot marks each label, and none that is out of range") {
  const Tensor labels = given("labels", "np.int8([[0, 2], [-1, 127]])");
  check_plan([&]() -> Expectations {
    return {
        {"np.float32(labels[..., None] == np.arange(3))", one_hot(labels, 3)},
        {"labels[..., None] == np.arange(300)", one_hot(labels, 300, DType::boolean)},
    };
  });
  CHECK_ERROR(one_hot(zeros({2}), 3), TypeError, "one_hot", "float32[2]");
  CHECK_ERROR(one_hot(labels, -1), ShapeError, "one_hot", "-1");
}

TEST_CASE("softmax and layer_norm are one kernel each") {
  const Tensor x = given("x", "sample((64, 500))");
  const Tensor w = given("w", "sample(500)");
  CHECK(launches_of([&] { return softmax(x * 2); }) == 1);
  CHECK(launches_of([&] { return log_softmax(x); }) == 1);
  CHECK(launches_of([&] { return gelu(layer_norm(x, w, w)); }) == 1);
}

}  // namespace
}  // namespace clkit::test
