

#include "cl/fixture.hpp"

namespace clkit::test {
namespace {

TEST_SUITE_BEGIN("retry");

constexpr std::size_t block = 4096;

struct Pool : MemoryCache {
  std::vector<CLBuffer<std::byte>> idle;
  int trims = 0;

  std::size_t trim() override {
    ++trims;
    return block * std::exchange(idle, {}).size();
  }
  MemoryUse memory_use() const override {
    return {.in_use = 11, .cached = block * idle.size(), .allowed = 33};
  }
};

struct UnderPressure : OnDevice {
  std::shared_ptr<Pool> pool = std::make_shared<Pool>();
  Faults full;
  FaultScope scope;

  UnderPressure() { context.add_cache(pool); }

  CLBuffer<std::byte> allocate() const {
    return context.create_buffer<std::byte>(Usage::input_output, block);
  }

  void allow_no_more() {
    full.memory_cap = driver_counts().live_bytes;
    set_faults(full);
  }
};

TEST_CASE_FIXTURE(UnderPressure, "a refused allocation first waits for queued work") {
  const auto old = allocate();
  pool->idle = {allocate()};
  full.frees_late = true;
  allow_no_more();
  old.release();
  CHECK(allocate().size() == block);
  CHECK(driver_counts().faults_fired == 1);
  CHECK(pool->trims == 0);
}

TEST_CASE_FIXTURE(UnderPressure,
                  "buffers and images reclaim a cache's idle blocks before any callback runs") {
  int calls = 0;
  const auto subscription = context.on_memory_pressure([&](std::size_t) { ++calls; });
  for (const bool late : {false, true}) {
    set_faults({});
    pool->idle = {allocate()};
    full.allocates_late = late;
    allow_no_more();
    pool->idle = {allocate()};
    CHECK(driver_counts().faults_fired == 2);
    CHECK(context.create_image(Usage::input, {}, 4, 4).width() == 4);
    CHECK(pool->idle.empty());
  }
  CHECK(calls == 0);
}

TEST_CASE_FIXTURE(UnderPressure, "callbacks are called in turn until the allocation fits") {
  const auto spare = allocate();
  Ints calls;
  const auto useless = context.on_memory_pressure([&](std::size_t bytes) {
    calls.push_back(static_cast<int>(bytes));
    CHECK_ERROR(allocate(), OutOfMemory);
  });
  const auto cancelled = context.on_memory_pressure([&](std::size_t) { calls.push_back(-1); });
  const auto helpful = context.on_memory_pressure([&](std::size_t) {
    calls.push_back(2);
    pool->idle = {spare.slice(0, 1)};
    spare.release();
  });
  const auto unneeded = context.on_memory_pressure([&](std::size_t) { calls.push_back(3); });
  cancelled.cancel();
  allow_no_more();
  CHECK(allocate().size() == block);
  CHECK(calls == Ints{block, 2});
}

TEST_CASE_FIXTURE(UnderPressure, "a callback may cancel itself") {
  int calls = 0;
  PressureSubscription subscription;
  subscription = context.on_memory_pressure([&](std::size_t) {
    subscription.cancel();
    ++calls;
  });
  allow_no_more();
  CHECK_ERROR(allocate(), OutOfMemory);
  CHECK_ERROR(allocate(), OutOfMemory);
  CHECK(calls == 1);
}

TEST_CASE_FIXTURE(UnderPressure,
                  "OutOfMemory gives the figures, spoils nothing, and the call works once there is room") {
  const auto kept = upload(iota(block / 4));
  allow_no_more();
  // The shared context holds four bytes of its own.
  CHECK_ERROR(allocate(), OutOfMemory, "CLContext::create_buffer", "4096 bytes asked for",
              "4100 bytes in use", "0 cached", "33 allowed", "CL_MEM_OBJECT_ALLOCATION_FAILURE");
  CHECK(kept.read(queue) == iota(block / 4));
  kept.release();
  CHECK(allocate().size() == block);
}

TEST_CASE_FIXTURE(UnderPressure, "each of the driver's three codes for a lack of memory is retried") {
  for (const cl_int code : {CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY}) {
    set_faults({.allocation = {.nth = 1, .code = code}});
    CHECK(allocate().size() == block);
    CHECK(driver_counts().allocations == 2);
  }
}

TEST_CASE_FIXTURE(UnderPressure,
                  "a launch that needs memory is retried, with no lock held around the callback") {
  const auto spare = allocate();
  const auto counter = upload(Ints{0});
  const CLKernel increment = shared_kernel("increment");
  const auto subscription = context.on_memory_pressure([&](std::size_t) {
    increment(queue, {1}, counter);
    spare.release();
  });
  full.allocates_late = true;
  allow_no_more();
  cl_mem native = clCreateBuffer(context.native(), CL_MEM_READ_WRITE, 4, nullptr, nullptr);
  increment(queue, {1}, CLBuffer<int>::adopt(native)).wait();
  clReleaseMemObject(native);
  CHECK(counter.read(queue) == Ints{1});
}

TEST_CASE("a GPU's memory is committed at creation, without a wait for queued work") {
  const OnFaultyDevice gpu{{.discrete_gpus = {best_device().native()}}};
  const CLUserEvent gate = gpu.context.create_user_event();
  gpu.queue.barrier(gate);
  const std::size_t before = driver_counts().live_bytes;
  set_faults({.memory_cap = before + block, .allocates_late = true});
  const auto first = gpu.context.create_uninitialized_buffer<std::byte>(Usage::input_output, block);
  CHECK(driver_counts().live_bytes == before + block);
  CHECK_ERROR(gpu.context.create_uninitialized_buffer<std::byte>(Usage::input_output, block), OutOfMemory);
  gate.complete();
}

TEST_CASE_FIXTURE(UnderPressure, "a request above the largest allocation is refused at once") {
  const std::size_t most = queue.device().max_allocation_size();
  const auto too_large = [&] { return context.create_buffer<char>(Usage::input, most + 1); };
  CHECK_ERROR(too_large(), OutOfMemory, std::to_string(most));
  CHECK_ERROR(context.retry_allocation("outer", 1, too_large), OutOfMemory, std::to_string(most));
  CHECK_ERROR(context.create_buffer<double>(Usage::input, std::size_t{1} << 61), OutOfMemory);
  CHECK(driver_counts().allocations == 0);
  CHECK(pool->trims == 0);
}

TEST_CASE_FIXTURE(UnderPressure, "an attempt that allocates runs the steps once, not twice") {
  int calls = 0;
  const auto subscription =
      CLContext::adopt(context.native()).on_memory_pressure([&](std::size_t) { ++calls; });
  CHECK(context.retry_allocation("mine", 5, [&] { return calls > 0 ? 7 : throw OutOfMemory{"my limit"}; }) ==
        7);
  allow_no_more();
  CHECK_ERROR(context.retry_allocation("mine", 5, [&] { return allocate(); }), OutOfMemory,
              "mine: ", "5 bytes");
  CHECK(calls == 2);
}

TEST_CASE_FIXTURE(UnderPressure, "a kernel's failure that the retry meets is kept for the queue's user") {
  const auto buffer = upload(Ints{0});
  set_faults({.allocation = {.nth = 1}, .kernel = {.nth = 1}, .kernel_failure = KernelFailure::next_wait});
  shared_kernel("increment").launch(queue, {1}, buffer);
  CHECK(allocate().size() == block);
  CHECK_ERROR(buffer.read(queue), CLError, "CL_OUT_OF_RESOURCES");
}

Ints mixed_workload(const CLContext& context, const CLQueue& queue) {
  const CLKernel twice =
      context.create_program("kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }")
          .kernel("twice");
  const auto a = context.create_buffer(Usage::input_output, iota(6));
  const auto b = context.create_host_buffer<int>(Usage::input_output, 6);
  const auto image = context.create_image(Usage::input_output, {ChannelOrder::r, ChannelType::int32}, 3, 2);
  a.write_async(queue, 0, Ints{10});
  a.slice(3, 3).as<std::array<int, 3>>().fill(queue, {7, 8, 9});
  image.copy_from(queue, a, image.bounds());
  image.copy_to(queue, image.bounds(), b);
  auto view = b.map(queue, MapFlags::read_write);
  view[1] += 100;
  view.unmap();
  return b.read_async(queue, twice(queue, {6}, b)).get();
}

TEST_CASE_FIXTURE(
    OnDevice,
    "whichever call fails, a workload gives its result or an Error, then works, and leaks nothing") {
  const Ints expected{20, 202, 4, 14, 16, 18};
  for (FailingCall Faults::* kind : {&Faults::allocation, &Faults::enqueue, &Faults::build}) {
    for (const std::size_t times : {std::size_t{1}, always}) {
      std::size_t nth = 0;
      for (bool fired = true; fired;) {
        const LeakCheck each_run;
        Faults faults;
        faults.*kind = {.nth = ++nth, .times = times};
        CAPTURE(nth);
        try {
          const FaultScope scope{faults};
          const Ints result = mixed_workload(context, queue);
          CHECK(result == expected);
          fired = driver_counts().faults_fired > 0;
        } catch (const Error&) {
          CHECK((times == always || kind == &Faults::build));
        }
        CHECK(mixed_workload(context, queue) == expected);
      }
      CHECK(nth > 1);
    }
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace clkit::test
