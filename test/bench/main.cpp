#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "bench/bench.hpp"

namespace clkit::bench {
namespace {

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

const CLQueue& queue() {
  static const CLQueue shared = create_best_context().create_queue();
  return shared;
}

void require(bool is_right, const char* what) {
  if (!is_right) throw Error{std::string{"wrong result: "} + what};
}

Medians compare(benchmark::State& state, const std::function<double()>& ours,
                const std::function<double()>& peer) {
  ours();
  peer();
  std::vector<double> our_times;
  std::vector<double> peer_times;
  while (state.KeepRunning()) {
    peer_times.push_back(peer());
    our_times.push_back(ours());
    state.SetIterationTime(our_times.back());
  }
  const Medians medians{median(our_times), median(peer_times)};
  state.counters["clkit_us"] = medians.ours * 1e6;
  state.counters["peer_us"] = medians.peer * 1e6;
  state.counters["speedup"] = medians.peer / medians.ours;
  return medians;
}

}  // namespace clkit::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
  const clkit::CLDevice device = clkit::bench::queue().device();
  benchmark::AddCustomContext("device", device.name() + " (" + device.platform_name() + ")");
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
