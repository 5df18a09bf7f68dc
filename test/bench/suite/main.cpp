#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <future>
#include <iostream>
#include <map>
#include <numeric>
#include <utility>

#include "bench/suite/workload.hpp"

// Times each workload as plain code, under jit and in the C++ peers. compare.py makes a table of the
// counters.

namespace clkit::bench {
namespace {

constexpr int sample_count = 8;

std::vector<float> random_values(const Input& input, std::uint32_t seed) {
  std::vector<float> values(input.shape.count());
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    std::uint32_t bits = (i + seed * 0x3c6ef372U) * 0x9e3779b1U;
    bits = (bits ^ bits >> 15U) * 0x85ebca6bU;
    const float value =
        input.low + (input.high - input.low) * (static_cast<float>((bits ^ bits >> 13U) >> 8U) * 0x1p-24F);
    values[i] = is_floating(input.dtype) ? value : std::min(std::floor(value), input.high - 1);
  }
  return values;
}

std::int64_t sample_position(int sample, std::int64_t count) {
  return (count - 1) * sample / (sample_count - 1);
}

double milliseconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Median times. The contenders take turns in short bursts, so that a change in the machine's load hits them
/// all.
std::map<std::string, double> median_times(const std::map<std::string, std::function<void()>>& contenders,
                                           double burst) {
  std::map<std::string, std::vector<double>> times;
  for (int round = 0; round < 5; ++round) {
    for (const auto& [name, work] : contenders) {
      work();
      for (double spent = 0; spent < burst;) spent += times[name].emplace_back(milliseconds(work));
    }
  }
  std::map<std::string, double> medians;
  for (auto& [name, each] : times) {
    std::ranges::sort(each);
    medians[name] = each[each.size() / 2];
  }
  return medians;
}

/// A workload's inputs, on the host and on the device. The sweep's next case keeps those that it shares.
struct Data {
  std::vector<Input> inputs;
  HostInputs host;
  Tensors tensors;

  void prepare(const Workload& workload) {
    const auto kept = workload.name.starts_with("sweep")
                          ? std::ranges::mismatch(inputs, workload.inputs).in1 - inputs.begin()
                          : 0;
    inputs = workload.inputs;
    host.resize(kept);
    tensors.resize(kept);
    for (const Input& input : std::span{inputs}.subspan(kept)) {
      host.push_back(random_values(input, static_cast<std::uint32_t>(host.size())));
      // One clear winner, since libraries break ties in different ways.
      if (workload.name == "argmax") host[0][host[0].size() / 3 * 2] = 2;
      tensors.push_back(astype(tensor(host.back(), input.shape), input.dtype).eval());
      if (input.dtype == DType::float16) astype(tensors.back(), DType::float32).read_into(host.back());
    }
  }
};

class Measurement {
 public:
  Measurement(const Workload& workload, const Data& data, benchmark::State& state)
      : workload_(workload), state_(state), host_(data.host), inputs_(data.tensors) {}

  void run(const CLQueue& peer_queue) {
    const auto compiled = jit(workload_.run);
    add_ours("jit", compiled);
    if (workload_.runs_plain) add_ours("plain", workload_.run);
    for (const Peer& peer : peers_for(workload_, peer_queue, host_)) add_peer(peer, peer_queue);
    const double burst = workload_.name.starts_with("sweep") ? 1 : 30;
    for (const auto& [name, time] : median_times(contenders_, burst))
      state_.counters[name + " ms"] = time / workload_.calls;
    state_.counters["multiplications"] = static_cast<double>(workload_.multiplications);
    state_.SetIterationTime(state_.counters["jit ms"] / 1000);
  }

 private:
  void add_ours(const std::string& name, const std::function<Tensors(const Tensors&)>& function) {
    Tensors results;
    device_.reset_peak();
    state_.counters[name + " first ms"] =
        milliseconds([&] { results = block_until_ready(function(inputs_)); });
    state_.counters[name + " peak bytes"] = static_cast<double>(device_.stats().peak_bytes);
    double bytes = 0;
    for (const Tensor& array : tree_leaves(std::tie(inputs_, results)))
      bytes += static_cast<double>(array.size() * size_of(array.dtype()));
    state_.counters["bytes"] = bytes;
    count_ = results[0].size();
    if (workload_.expected && reference_.empty()) work_out_reference();
    const Tensor flat = reshape(results[0], {-1});
    const auto element = [&](std::int64_t i) {
      return is_floating(flat.dtype()) ? flat[i].item<double>()
                                       : static_cast<double>(flat[i].item<std::int64_t>());
    };
    if (const double error = error_of(element); !(error <= workload_.tolerance))
      throw Error(workload_.name + ", " + name + ": the error is " + std::to_string(error));

    contenders_[name] = [this, function] {
      const std::size_t before = device_.stats().kernels_launched;
      for (int call = 0; call < workload_.calls; ++call) {
        for (const Tensor& result : function(inputs_)) result.launch();
      }
      device_.synchronize();
      if (workload_.calls > 1 && std::cmp_less(device_.stats().kernels_launched - before, workload_.calls))
        throw Error(workload_.name + ": some calls did not launch");
    };
  }

  void add_peer(const Peer& peer, const CLQueue& queue) {
    peer.run();
    state_.counters[peer.name + " error"] = error_of(peer.result);
    contenders_[peer.name] = [peer, queue, calls = workload_.calls] {
      for (int call = 0; call < calls; ++call) peer.run();
      queue.finish();
    };
  }

  void work_out_reference() {
    std::map<std::int64_t, std::future<double>> jobs;
    for (int sample = 0; sample < sample_count; ++sample) {
      const std::int64_t i = sample_position(sample, count_);
      if (!jobs.contains(i))
        jobs[i] = std::async(std::launch::async, workload_.expected, std::cref(host_), i);
    }
    for (auto& [i, job] : jobs) reference_[i] = job.get();
  }

  /// The largest error among the samples, as a share of the largest of them. Without a host version, the
  /// first result that it is given is the reference.
  double error_of(const std::function<double(std::int64_t)>& element) {
    double error = 0;
    double scale = 1e-300;
    for (int sample = 0; sample < sample_count; ++sample) {
      const std::int64_t i = sample_position(sample, count_);
      const double actual = element(i);
      reference_.try_emplace(i, actual);
      state_.counters["sample " + std::to_string(sample)] = reference_[i];
      if (actual != reference_[i] && !(std::abs(actual - reference_[i]) <= error))
        error = std::abs(actual - reference_[i]);
      scale = std::max(scale, std::abs(reference_[i]));
    }
    return error / scale;
  }

  const Workload& workload_;
  benchmark::State& state_;
  Device device_ = default_device();
  const HostInputs& host_;
  const Tensors& inputs_;
  std::int64_t count_ = 0;
  std::map<std::int64_t, double> reference_;
  std::map<std::string, std::function<void()>> contenders_;
};

/// The driver's own copy between two buffers: the rate that streaming work is measured against.
void measure_copy(benchmark::State& state, const CLQueue& queue, std::size_t count) {
  const CLBuffer<float> from = queue.context().create_buffer(Usage::input_output, random_values({count}, 0));
  const CLBuffer<float> to = queue.context().create_buffer<float>(Usage::input_output, count);
  const double time = median_times({{"copy", [&] { from.copy_to(queue, to).wait(); }}}, 30).at("copy");
  if (from.read(queue, count - 1, 1) != to.read(queue, count - 1, 1)) throw Error("the copy is wrong");
  state.counters["GB/s"] = 2e-6 * static_cast<double>(from.byte_size()) / time;
  state.SetIterationTime(time / 1000);
}

void measure_buffer_call(benchmark::State& state, const CLQueue& queue, const BufferCall& call) {
  std::vector<std::uint8_t> values(call.buffer_size);
  std::ranges::iota(values, std::uint8_t{1});
  const CLBuffer<std::uint8_t> buffer = queue.context().create_buffer(Usage::input_output, values);
  const BufferCall::Check check = call.run(queue, buffer);
  if (buffer.read(queue, check.position, 1)[0] != check.value) throw Error(call.name + " is wrong");
  const double time = median_times({{"call", [&] { call.run(queue, buffer); }}}, 1).at("call");
  state.counters["call ms"] = time;
  state.counters["bytes"] = static_cast<double>(call.bytes_moved);
  state.SetIterationTime(time / 1000);
}

void add(const std::string& name, const std::function<void(benchmark::State&)>& measure) {
  const auto once = [=](benchmark::State& state) {
    while (state.KeepRunning()) measure(state);
  };
  benchmark::RegisterBenchmark(name.c_str(), once)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace
}  // namespace clkit::bench

int main(int argc, char** argv) try {
  using namespace clkit;
  using namespace clkit::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
  const CLDevice device = default_device().cl_device();
  const Scale scale = device.type() == DeviceType::cpu ? Scale::cpu : Scale::gpu;
  benchmark::AddCustomContext("device", device.name() + " (" + device.platform_name() + ")");
  benchmark::AddCustomContext("scale", scale == Scale::cpu ? "cpu" : "gpu");
  // First-call times leave out the driver's start-up.
  sum(tensor<std::int16_t>({1, 2})).eval();

  const CLQueue queue = default_device().context().create_queue();
  add("copy", [=](benchmark::State& state) {
    measure_copy(state, queue, std::size_t{1} << (scale == Scale::cpu ? 24U : 28U));
  });
  Data data;
  for (const auto& list : {suite(scale), applications(scale), sweep(scale)}) {
    for (const Workload& workload : list) {
      add(workload.name, [=, &data](benchmark::State& state) {
        data.prepare(workload);
        Measurement{workload, data, state}.run(queue);
      });
    }
  }
  for (const BufferCall& call : buffer_calls(scale))
    add(call.name, [=](benchmark::State& state) { measure_buffer_call(state, queue, call); });
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
