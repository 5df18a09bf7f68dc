#include <atomic>
#include <thread>

#include "cl/fixture.hpp"

namespace clkit::test {
namespace {

TEST_SUITE_BEGIN("threads");

template <class Work>
void on_threads(int count, Work work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(work, i);
}

TEST_CASE_FIXTURE(OnDevice, "threads share one kernel and one queue") {
  const CLKernel add = shared_kernel("add");
  on_threads(4, [&](int thread) {
    const auto values = upload(Ints(8));
    for (int i = 0; i < 200; ++i) add.launch(queue, {8}, values, values, thread);
    values.write_async(queue, 0, Ints{-1});
    CHECK(values.map(queue, MapFlags::read)[7] == 200 * thread);
  });
}

TEST_CASE("threads work in contexts of their own") {
  on_threads(2, [](int thread) {
    const CLContext context = create_best_context();
    const CLQueue queue = context.create_queue();
    const auto out = context.create_buffer<int>(Usage::output, 1);
    context.create_program("kernel void store(global int* to, int x) { *to = x; }")
        .kernel("store")(queue, {1}, out, thread + 1);
    CHECK(out.read(queue) == Ints{thread + 1});
  });
}

TEST_CASE_FIXTURE(OnDevice, "a release by another thread gives ReleasedError and nothing worse") {
  const CLKernel increment = shared_kernel("increment");
  for (int round = 0; round < 10; ++round) {
    const auto buffer = upload(Ints(1));
    const auto alias = buffer.slice(0, 1);
    std::atomic<int> launches = 0;
    const auto launch_until_released = [&] {
      for (;; ++launches) increment.launch(queue, {1}, buffer);
    };
    on_threads(2, [&](int thread) {
      if (thread == 0) {
        CHECK_ERROR(launch_until_released(), ReleasedError);
      } else {
        while (launches < 3) std::this_thread::yield();
        buffer.release();
      }
    });
    CHECK(alias.read(queue) == Ints{launches});
  }
}

TEST_CASE_FIXTURE(OnDevice, "a cancelled callback is no longer running on any thread") {
  std::atomic<bool> entered = false;
  std::atomic<bool> left = false;
  const auto subscription = context.on_memory_pressure([&](std::size_t) {
    entered = true;
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
    left = true;
  });
  const std::jthread allocator{[&] {
    CHECK_ERROR(context.retry_allocation("test", 1, [] { throw OutOfMemory{"full"}; }), OutOfMemory);
  }};
  while (!entered) std::this_thread::yield();
  subscription.cancel();
  CHECK(left);
}

TEST_SUITE_END();

}  // namespace
}  // namespace clkit::test
