// A tour of grad, vmap and control flow.

#include <clkit/clkit.hpp>

#include <iostream>

using namespace clkit;

namespace {

void derivatives() {
  const auto loss = [](const Tensor& weights, const Tensor& x) { return square(vecdot(weights, x) - 1); };
  const Tensor weights = tensor<float>({1, 2});
  const auto [value, gradient] = value_and_grad(loss)(weights, tensor<float>({1, 1}));  // 4 and [4, 4]
  std::cout << "value and gradient: " << value << ' ' << gradient << '\n';

  const auto per_example = jit(vmap(grad(loss), {unmapped, 0}));
  const Tensor gradients = per_example(weights, tensor<float>({1, 1, 0, 1}, {2, 2}));  // [[4, 4], [0, 2]]
  std::cout << "second example: " << gradients[1] << '\n';
}

void control_flow() {
  const auto root = [](const Tensor& a) {
    return while_loop([&](const Tensor& x) { return abs(x * x - a) > 1e-6 * a; },
                      [&](const Tensor& x) { return (x + a / x) / 2; }, a);
  };
  const Tensor roots = vmap(root)(tensor<float>({4, 9, 10000}));  // one kernel, in which each stops by itself

  const auto smooth = [](const Tensor& mean, const Tensor& sample) {
    const Tensor next = (mean + sample) / 2;
    return std::pair{next, next};  // the state, and a row of the result
  };
  const auto [last, means] = scan(smooth, 0.0, tensor<float>({8, 0, 4}));  // 3 and [4, 2, 3]
  std::cout << "roots: " << round(roots) << "\nmeans: " << means << ", last: " << last << '\n';
}

}  // namespace

int main() try {
  std::cout << "device: " << default_device().name() << '\n';
  derivatives();
  control_flow();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
