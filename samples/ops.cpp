// Indexing, updates and random numbers.

#include <clkit/clkit.hpp>

#include <iostream>

using namespace clkit;

namespace {

void indexing() {
  const Tensor m = reshape(arange(12), {3, 4});
  const Tensor column = m[Slice{}, 1];                           // m[:, 1]
  const Tensor corners = m[Slice{.step = 2}, Slice{.step = 3}];  // m[::2, ::3]
  const Tensor picked = m[tensor<int>({2, 0}), tensor<int>({-1, 0})];
  const Tensor large = m[m > 8];
  const Tensor edited = slice_update(m, {1, Slice{1, -1}}, -1);  // m[1, 1:-1] = -1, in a copy
  std::cout << "column: " << column << "\ncorners: " << corners << "\npicked: " << picked
            << "\nlarge: " << large << "\nedited: " << edited[1] << '\n';
}

void random_numbers() {
  const auto [dice_key, noise_key] = random::split(random::key(2024));
  const Tensor dice = random::integers(dice_key, {5}, 1, 7);
  const Tensor variance = mean(square(random::normal(noise_key, {1'000'000})));  // stores no samples
  const bool repeats = all(dice == random::integers(dice_key, {5}, 1, 7)).item<bool>();
  std::cout << "dice: " << dice.dtype() << dice.shape() << ", same key, same dice: " << std::boolalpha
            << repeats << "\nvariance: " << variance << '\n';
}

}  // namespace

int main() try {
  indexing();
  random_numbers();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
