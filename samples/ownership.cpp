// Who owns a tensor's memory: aliases, close(), and scopes.

#include <clkit/clkit.hpp>

#include <iostream>

using namespace clkit;

int main() try {
  const Device device = default_device();
  std::cout << "device: " << device.name() << '\n';

  const Tensor x = tensor<float>({2, 3});
  const Tensor alias = x.eval();  // the same handle
  const Tensor y = x * x + 1;     // a new one
  const std::vector<float> values = x.to_vector<float>();
  x.close();  // ends `alias` too, but neither `y` nor `values`
  std::cout << "alias closed: " << std::boolalpha << alias.is_closed() << '\n';
  std::cout << "y: " << y << ", values: " << values[0] << ' ' << values[1] << '\n';

  Tensor kept;
  Tensor forgotten;
  {
    Scope scope;
    forgotten = y * 2;
    kept = scope.keep(forgotten + 1);
  }  // closes `forgotten`
  std::cout << "kept: " << kept << '\n';
  try {
    std::cout << forgotten << '\n';
  } catch (const ReleasedError& error) {
    std::cout << error.what() << '\n';
  }

  y.close();
  kept = {};  // the last alias frees the memory too
  std::cout << "bytes in use: " << device.stats().bytes_in_use << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
