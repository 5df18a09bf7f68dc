#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "tensor/fixture.hpp"

namespace clkit::test {

using Doubles = std::vector<double>;

/// The values of a floating-point tensor.
inline Doubles doubles(const Tensor& tensor) { return tensor.to_vector<double>(); }

/// Repeatable values between `low` and `high`.
inline Tensor uniform(const Shape& shape, double low, double high, unsigned seed,
                      DType dtype = DType::float64) {
  std::mt19937 engine{seed};
  Doubles values(shape.count());
  for (double& value : values) value = low + (high - low) * std::ldexp(static_cast<double>(engine()), -32);
  return dtype == DType::float64 ? tensor(values, shape)
                                 : tensor(Floats(values.begin(), values.end()), shape);
}

/// The largest difference, relative to the expected value where that is over 1. Infinite for a NaN.
inline double error_of(const Doubles& actual, const Doubles& expected) {
  if (actual.size() != expected.size()) return INFINITY;
  double worst = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double error = std::abs(actual[i] - expected[i]) / std::max(std::abs(expected[i]), 1.0);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

inline double error_of(const Tensor& actual, const Doubles& expected) {
  return error_of(doubles(actual), expected);
}

/// What reaches the driver while `work` runs.
inline DriverCounts cost_of(const std::function<void()>& work) {
  default_device().synchronize();
  const FaultScope counting;
  work();
  return driver_counts();
}

}  // namespace clkit::test
