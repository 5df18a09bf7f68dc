// Blocking transfers between an existing vector and a device buffer, beside the plain C calls.

#include <cstdint>
#include <numeric>

#include "bench/bench.hpp"

namespace clkit::bench {
namespace {

struct TransferData {
  explicit TransferData(const benchmark::State& state) : bytes(static_cast<std::size_t>(state.range(0))) {
    std::ranges::iota(values, 1);
  }

  std::size_t bytes;
  std::vector<std::uint32_t> values = std::vector<std::uint32_t>(bytes / 4);
  CLBuffer<std::uint32_t> ours =
      queue().context().create_buffer<std::uint32_t>(Usage::input_output, values.size());
  CLBuffer<std::uint32_t> plain =
      queue().context().create_buffer<std::uint32_t>(Usage::input_output, values.size());
  cl_command_queue native_queue = queue().native();
  cl_mem native_plain = plain.native();
};

void upload(benchmark::State& state) {
  const TransferData data{state};
  const auto plain_write = [&] {
    clEnqueueWriteBuffer(data.native_queue, data.native_plain, CL_TRUE, 0, data.bytes, data.values.data(), 0,
                         nullptr, nullptr);
  };
  const Medians medians = compare(
      state, [&] { return seconds([&] { data.ours.write(queue(), data.values); }); },
      [&] { return seconds(plain_write); });
  state.counters["GB/s"] = static_cast<double>(data.bytes) / medians.ours / 1e9;
  require(data.ours.read(queue()) == data.values && data.plain.read(queue()) == data.values, "upload");
}

void download(benchmark::State& state) {
  const TransferData data{state};
  data.ours.write(queue(), data.values);
  data.plain.write(queue(), data.values);
  std::vector<std::uint32_t> ours(data.values.size());
  std::vector<std::uint32_t> plain(data.values.size());
  const auto plain_read = [&] {
    clEnqueueReadBuffer(data.native_queue, data.native_plain, CL_TRUE, 0, data.bytes, plain.data(), 0,
                        nullptr, nullptr);
  };
  const Medians medians = compare(
      state, [&] { return seconds([&] { data.ours.read_into(queue(), 0, ours); }); },
      [&] { return seconds(plain_read); });
  state.counters["GB/s"] = static_cast<double>(data.bytes) / medians.ours / 1e9;
  require(ours == data.values && plain == data.values, "download");
}

void transfer_sizes(benchmark::internal::Benchmark* benchmark) {
  for (const int shift : {2, 10, 16, 17, 20, 21, 22, 23, 24, 26, 28})
    benchmark->Arg(std::int64_t{1} << shift);
  benchmark->UseManualTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK(upload)->Apply(transfer_sizes);
BENCHMARK(download)->Apply(transfer_sizes);

}  // namespace
}  // namespace clkit::bench
