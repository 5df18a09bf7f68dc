#include "numpy.hpp"

// Formulas can have the right values and yet the wrong derivatives, at ties and where a branch overflows.

namespace clkit::test {
namespace {

template <class F>
Tensor slopes(const F& function, const Tensor& x) {
  return grad([&](const Tensor& t) { return sum(function(t)); })(x);
}

TEST_CASE("activations have the right derivatives at zero and far from it") {
  const Tensor x = given("x", "np.float32([-3e38, -1e20, -200, -30, -1.5, 0, 0.5, 30, 200, 1e20, 3e38])");
  let("s", "1 / (1 + np.exp(-x.astype(float)))");
  let("normal", "(1 + erf(x / np.sqrt(2))) / 2 + x * np.exp(-x.astype(float)**2 / 2) / np.sqrt(2 * np.pi)");
  const auto logistic = [](const Tensor& t) { return sigmoid(t); };
  const auto softplus = [](const Tensor& t) { return logaddexp(t, 0); };
  check_plan([&]() -> Expectations {
    return {
        {"np.float32(x > 0)", slopes([](const Tensor& t) { return relu(t); }, x)},
        {"Near(0 * s, 'float32')", slopes([](const Tensor& t) { return sign(t); }, x)},
        {"Near(s * (1 - s), 'float32', slack=2e-7)", slopes(logistic, x)},
        {"Near(s, 'float32', slack=3e-7)", slopes(softplus, x)},
        {"Near(s - s * s, 'float32', slack=3e-7)",
         slopes([&](const Tensor& t) { return slopes(softplus, t); }, x)},
        {"Near(normal, 'float32', slack=2e-6)", slopes([](const Tensor& t) { return gelu(t); }, x)},
        // The approximation is this far from the exact function.
        {"Near(normal, 'float32', slack=1e-3)",
         slopes([](const Tensor& t) { return gelu(t, Gelu::tanh); }, x)},
    };
  });
}

TEST_CASE("softmax and its kin have the right derivatives with ties, masks and large inputs") {
  const Tensor x = given("x", "np.float32([[1, 1, 1], [1e4, 1e4, -1e4], [0, -np.inf, 2]])");
  let("p", "np.exp(x - logsumexp(x.astype(float), 1, True))");
  let("first", "np.eye(1, 3)");
  check_plan([&]() -> Expectations {
    return {
        {"Near(p, 'float32', slack=5e-7)", slopes([](const Tensor& t) { return logsumexp(t, 1); }, x)},
        {"Near(first - p, 'float32', slack=5e-7)",
         slopes([](const Tensor& t) { return log_softmax(t)[ellipsis, 0]; }, x)},
        {"Near(p[:, :1] * (first - p), 'float32', slack=5e-7)",
         slopes([](const Tensor& t) { return softmax(t)[ellipsis, 0]; }, x)},
    };
  });
}

TEST_CASE("the derivative of a copy counts the uses of each element") {
  const Tensor x = given("x", "sample(4)");
  const Tensor start = tensor(1);
  let("uses", "lambda copy: Near(np.bincount(copy(np.arange(4)), minlength=4), 'float32')");
  check_plan([&]() -> Expectations {
    return {
        {"uses(lambda i: np.pad(i, (3, 2), 'edge'))",
         slopes([](const Tensor& t) { return pad(t, {{3, 2}}, PadMode::edge); }, x)},
        {"uses(lambda i: np.r_[i, i[1:], i[::-2]])",
         slopes([](const Tensor& t) { return concat({t, t[Slice{1}], t[Slice{.step = -2}]}); }, x)},
        {"uses(lambda i: i[[-1, 3, 0]])",
         slopes([](const Tensor& t) { return t[tensor<int>({-1, 3, 0})]; }, x)},
        {"uses(lambda i: assigned(i, np.s_[1:3], i[2:]))",
         slopes([&](const Tensor& t) { return dynamic_slice_update(t, start, t[Slice{2}]); }, x)},
    };
  });
}

}  // namespace
}  // namespace clkit::test
