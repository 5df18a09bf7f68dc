#pragma once

#include <clkit/clkit.hpp>

#include <algorithm>
#include <random>

#include "support/checks.hpp"
#include "support/faults.hpp"

namespace clkit::test {

/// A shape, and the axis that is worked on.
struct Case {
  Shape shape;
  int axis = 0;

  [[nodiscard]] std::int64_t length() const { return shape[axis]; }

  /// The distance between neighbours along the axis.
  [[nodiscard]] std::int64_t stride() const {
    std::int64_t product = 1;
    for (int later = axis + 1; later < shape.rank(); ++later) product *= shape[later];
    return product;
  }

  /// Where each line along the axis starts.
  [[nodiscard]] std::vector<std::int64_t> line_starts() const {
    std::vector<std::int64_t> starts;
    for (std::int64_t outer = 0; outer < shape.count(); outer += length() * stride()) {
      for (std::int64_t inner = 0; inner < stride(); ++inner) starts.push_back(outer + inner);
    }
    return starts;
  }

  [[nodiscard]] std::string describe() const { return to_string(shape) + " along " + std::to_string(axis); }
};

using Cases = std::vector<Case>;
using Tensors = std::vector<Tensor>;

/// Limits the work-groups of the default device to 32 items. No test may have used it before.
struct NarrowGroups {
  FaultScope faults{{.max_work_group_size = 32}};

  NarrowGroups() { REQUIRE(default_device().queue().device().max_work_group_size() == 32); }
};

/// `value` as a `T`: rounded to a float, or wrapped to an integer.
template <class T>
T as(std::int64_t value) {
  return static_cast<T>(static_cast<std::conditional_t<std::integral<T>, T, double>>(value));
}

/// Whole numbers from `low` to `high`, the same in every run.
template <class T>
std::vector<T> whole_numbers(std::int64_t count, std::int64_t low, std::int64_t high, unsigned seed = 0) {
  std::mt19937_64 random(count + seed);
  std::vector<T> values(count);
  for (T& value : values) value = as<T>(low + static_cast<std::int64_t>(random() % (high - low + 1)));
  return values;
}

/// `op(inputs[i], i)` for every input, from one program: each program is slow to build.
template <class F>
Tensors in_one_plan(const Tensors& inputs, const F& op) {
  return jit([&](const Tensors& traced) {
    Tensors results;
    for (const Tensor& input : traced) results.push_back(op(input, results.size()));
    return results;
  })(inputs);
}

/// Checks that two vectors are equal, and names the first place where they are not.
template <class T>
void check_equal(const std::vector<T>& actual, const std::vector<T>& expected) {
  REQUIRE(actual.size() == expected.size());
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got != actual.end()) FAIL_CHECK("element ", got - actual.begin(), " is ", +*got, ", not ", +*wanted);
}

}  // namespace clkit::test
