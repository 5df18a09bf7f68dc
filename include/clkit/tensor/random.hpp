#pragma once

#include <clkit/tensor/subscript.hpp>

#include <array>

/// \file
/// Random numbers without hidden state. Each is a function of a key and of its own position, so it is
/// computed in the kernel that uses it, and every device draws the same bits. A key is a uint32[2] tensor:
/// under jit it is an argument like any other. Use each key once, and get more from split() or fold_in().
/// The generator is Threefry-2x32. It is not for cryptography.

namespace clkit::random {

/// The key for a seed.
[[nodiscard]] Tensor key(std::uint64_t seed, const Device& device = default_device());

/// `count` new keys, as the rows of one tensor. Row i is `fold_in(key, i)`.
[[nodiscard]] Tensor split(const Operand& key, std::int64_t count);

/// New keys to be named: `auto [weights_key, noise_key] = random::split(key)`.
template <std::size_t Count = 2>
[[nodiscard]] std::array<Tensor, Count> split(const Operand& key) {
  const Tensor rows = split(key, Count);
  std::array<Tensor, Count> keys;
  for (std::size_t i = 0; i < Count; ++i) keys[i] = rows[i];
  return keys;
}

/// A new key for each value of a 0-d integer, such as a step's number.
[[nodiscard]] Tensor fold_in(const Operand& key, const Operand& number);

/// Unsigned integers whose every bit is random.
[[nodiscard]] Tensor bits(const Operand& key, const Shape& shape, DType dtype = DType::uint32);

/// Numbers spread evenly over [0, 1).
[[nodiscard]] Tensor uniform(const Operand& key, const Shape& shape, DType dtype = DType::float32);

/// Numbers spread evenly over [`low`, `high`). The bounds broadcast to `shape`.
[[nodiscard]] Tensor uniform(const Operand& key, const Shape& shape, const Operand& low, const Operand& high,
                             DType dtype = DType::float32);

/// Normally distributed numbers of mean 0 and variance 1.
[[nodiscard]] Tensor normal(const Operand& key, const Shape& shape, DType dtype = DType::float32);

/// Integers in [`low`, `high`), whose chances agree to one part in 2^32 (2^64 for a 64-bit dtype). The bounds
/// broadcast to `shape`. An empty range is a RangeError between two numbers, and gives `low` otherwise.
[[nodiscard]] Tensor integers(const Operand& key, const Shape& shape, const Operand& low, const Operand& high,
                              DType dtype = DType::int32);

/// The int64 numbers below `count`, in a random order.
[[nodiscard]] Tensor permutation(const Operand& key, std::int64_t count);

/// `x`, shuffled along `axis`.
[[nodiscard]] Tensor permutation(const Operand& key, const Operand& x, std::int64_t axis = 0);

}  // namespace clkit::random
