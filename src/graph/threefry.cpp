#include "graph/threefry.hpp"

#include <map>

#include "graph/elementwise.hpp"
#include "graph/views.hpp"

namespace clkit::graph {

WordPair threefry(const WordPair& key, const WordPair& counter) {
  constexpr std::array rotations{13, 15, 26, 6, 17, 29, 16, 24};
  constexpr std::uint32_t parity = 0x1bd11bda;

  // Each number and each word of the key becomes a node once, so that plain code has room left to fuse.
  const Type type{DType::uint32, counter[0].shape()};
  std::map<int, Var> numbers;
  const auto number = [&](int value) {
    if (!numbers.contains(value)) numbers[value] = constant(key[0].graph(), value, type);
    return numbers[value];
  };
  const Var first = broadcast_to(key[0], type.shape);
  const Var second = broadcast_to(key[1], type.shape);
  const std::array schedule{first, second, first ^ second ^ parity};

  Var x = counter[0] + first;
  Var y = counter[1] + second;
  for (int round = 0; round < 20; ++round) {
    const int bits = rotations[round % 8];
    x = x + y;
    const Var raised = y << number(bits);
    y = (raised | y >> number(32 - bits)) ^ x;
    if (round % 4 < 3) continue;
    const int injection = round / 4 + 1;
    x = x + schedule[injection % 3];
    y = y + schedule[(injection + 1) % 3];
    y = y + number(injection);
  }
  return {x, y};
}

}  // namespace clkit::graph
