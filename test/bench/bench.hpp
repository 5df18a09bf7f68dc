#pragma once

#include <benchmark/benchmark.h>

#include <clkit/cl.hpp>

#include <chrono>
#include <functional>

namespace clkit::bench {

/// The queue that all benchmarks use: on CLKIT_DEVICE, or else the best device.
const CLQueue& queue();

/// Ends the run with an error unless `is_right`: the time of a wrong result is worth nothing.
void require(bool is_right, const char* what);

/// The wall time of `work`, in seconds.
template <class F>
double seconds(F work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Median seconds.
struct Medians {
  double ours, peer;
};

/// Runs two timed functions by turns, after one warm-up, so that a change in the machine's load hits both.
/// Reports the medians and their ratio as counters. The benchmark must have UseManualTime().
Medians compare(benchmark::State& state, const std::function<double()>& ours,
                const std::function<double()>& peer);

}  // namespace clkit::bench
