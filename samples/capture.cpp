// What jit captures, what it freezes, and what it refuses.

#include <clkit/clkit.hpp>

#include <iostream>

using namespace clkit;

namespace {

void frozen_values() {
  float bias = 3;
  const auto f = jit([&](const Tensor& t) { return 2 * t + bias; });
  std::cout << f(tensor<float>({1, 2})) << '\n';  // [5, 7]: the body runs
  bias = 30;
  std::cout << f(tensor<float>({10, 20})) << '\n';   // [23, 43]: the same plan, in which bias is 3
  std::cout << f(tensor<float>({1, 2, 3})) << '\n';  // [32, 34, 36]: a new shape, so the body runs again
  std::cout << "plans: " << f.plan_count() << '\n';  // 2
}

void numbers_as_arguments() {
  const auto f = jit([](const Tensor& t, const Tensor& bias) { return 2 * t + bias; });
  const Tensor x = tensor<float>({1, 2});
  std::cout << f(x, 3.0) << ' ' << f(x, 30.0) << '\n';  // [5, 7] [32, 34], from one plan
}

struct Layer {
  Tensor weights, bias;
  auto members() { return std::tie(weights, bias); }
};

void trees() {
  const auto predict = jit([](const std::vector<Layer>& layers, Tensor x) {
    for (const Layer& layer : layers) x = relu(matmul(x, layer.weights) + layer.bias);
    return x;
  });
  const std::vector<Layer> model{{ones({8, 4}), ones({4})}, {ones({4, 2}), zeros({2})}};
  const auto halved = tree_map([](const Tensor& leaf) { return leaf / 2; }, model);
  std::cout << "prediction: " << predict(halved, ones({8})) << '\n';
}

void explanation() {
  const auto f = jit([](const Tensor& x) { return softmax(x * 2); });
  const Explanation plan = f.explain(zeros({1000, 100}));
  std::cout << plan.launches.size() << " kernel moves " << plan.launches[0].bytes_moved << " bytes\n";
}

void refusals() {
  try {
    const auto reads = jit([](const Tensor& x) { return x.item<float>() > 0 ? x : -x; });
    static_cast<void>(reads(tensor(1.0F)));
  } catch (const CaptureError& error) {
    std::cout << error.what() << '\n';
  }

  const Tensor table = tensor<float>({1, 2});
  const auto scaled = jit([&](const Tensor& x) { return x * table; });
  static_cast<void>(scaled(2.0));
  table.close();
  try {
    static_cast<void>(scaled(2.0));
  } catch (const ReleasedError& error) {
    std::cout << error.what() << '\n';
  }
}

}  // namespace

int main() try {
  std::cout << "device: " << default_device().name() << '\n';
  frozen_values();
  numbers_as_arguments();
  trees();
  explanation();
  refusals();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
