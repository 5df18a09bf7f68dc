// Your own OpenCL C as tensor ops, with derivatives.

#include <clkit/clkit.hpp>

#include <iostream>

using namespace clkit;

namespace {

void expression() {
  const ElementwiseOp leaky_relu{"x > 0 ? x : y * x", {"x > 0 ? 1 : y", "x > 0 ? 0 : x"}};
  const auto loss = [&](const Tensor& x) { return sum(leaky_relu(x * 2, 0.25)); };
  std::cout << "slopes: " << grad(loss)(tensor<float>({-1, 1})) << '\n';  // [0.5, 2]
}

constexpr const char* source = R"(
  kernel void horner(global const float* coefficients, global const float* x, global float* y, int count) {
    const size_t i = get_global_id(0);
    for (int k = count - 1; k >= 0; --k) y[i] = y[i] * x[i] + coefficients[k];
  })";

Tensor polynomial(const Tensor& coefficients, const Tensor& x) {
  const KernelOp horner{source, "horner"};
  return horner({coefficients, x}, {{x.shape(), x.dtype()}}, {x.size()}, {coefficients.size()})[0];
}

void kernel() {
  const Tensor coefficients = tensor<float>({5, 0, 3, 1});  // 5 + 3x^2 + x^3
  const Tensor slopes = coefficients[Slice{1}] * arange(1, 4);
  const auto cubic = custom_vjp([&](const Tensor& x) { return polynomial(coefficients, x); },
                                [&](const Tensor& x, const Tensor& /*value*/, const Tensor& cotangent) {
                                  return polynomial(slopes, x) * cotangent;
                                });
  const auto f = jit(value_and_grad([&](const Tensor& x) { return sum(cubic(x)); }));
  const auto [total, gradient] = f(tensor<float>({1, 2}));  // 34 and [9, 24]
  std::cout << "total: " << total << ", gradient: " << gradient << '\n';
}

}  // namespace

int main() try {
  std::cout << "device: " << default_device().name() << '\n';
  expression();
  kernel();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
