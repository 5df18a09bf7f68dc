#include <clkit/clkit.hpp>

#include <iostream>

int main() {
  const clkit::Tensor x = clkit::tensor<float>({2, 3});
  const clkit::Tensor y = x * x + 1;
  std::cout << "tensors: " << y << ' ' << sum(y) << '\n';
}
