// Host time to take a tensor's storage from the pool and give it back, beside a buffer from the driver.

#include "bench/bench.hpp"
#include "runtime/storage.hpp"

namespace clkit::bench {
namespace {

void pooled_allocation(benchmark::State& state) {
  static constexpr std::size_t sizes = 8;
  const auto size = [](std::size_t i) { return std::size_t{4096} << (i % sizes); };
  const CLContext context = queue().context();
  const runtime::DevicePtr device = runtime::DeviceState::of("pooled_allocation", context.create_queue());
  const auto each_of = [](std::size_t calls, auto allocate) {
    const double total = seconds([&] {
      for (std::size_t i = 0; i < calls; ++i) benchmark::DoNotOptimize(allocate(i));
    });
    return total / static_cast<double>(calls);
  };
  const auto from_pool = [&](std::size_t i) {
    return std::make_shared<runtime::Storage>(device, "pooled_allocation", size(i));
  };
  const auto from_driver = [&](std::size_t i) {
    return context.create_uninitialized_buffer<std::byte>(Usage::input_output, size(i));
  };
  compare(state, [&] { return each_of(10'000, from_pool); }, [&] { return each_of(sizes, from_driver); });

  DeviceStats stats;
  device->pool->report(stats);
  require(stats.driver_allocations == sizes && stats.bytes_in_use == 0, "pooled_allocation");
}

BENCHMARK(pooled_allocation)->UseManualTime()->Iterations(100);

}  // namespace
}  // namespace clkit::bench
