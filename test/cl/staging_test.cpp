

#include "cl/fixture.hpp"

namespace clkit::test {
namespace {

TEST_SUITE_BEGIN("staging");

// Large, and no multiple of a chunk.
constexpr std::size_t staged_count = (std::size_t{21} << 20) / sizeof(int) + 5;

struct OnDiscreteGpu : OnFaultyDevice {
  OnDiscreteGpu() : OnFaultyDevice({.discrete_gpus = {best_device().native()}}) {}

  Ints values = iota(staged_count);
  CLBuffer<int> buffer =
      context.create_buffer<int>(Usage::input_output, staged_count + 3).slice(3, staged_count);
};

TEST_CASE_FIXTURE(OnDiscreteGpu, "large transfers to a discrete GPU go in chunks, in queue order") {
  buffer.fill(queue, -1);
  set_faults({});
  buffer.write(queue, values);
  CHECK(driver_counts().writes > 1);
  CHECK(driver_counts().bytes_written == buffer.byte_size());
  buffer.slice(staged_count - 1, 1).fill(queue, values.back() = -2);
  CHECK((buffer.read(queue) == values));
  CHECK(driver_counts().reads > 1);
  CHECK(buffer.whole().as<int>().read(queue, 0, 5) == Ints{0, 0, 0, 0, 1});
}

TEST_CASE_FIXTURE(OnDiscreteGpu, "small transfers and pinned memory take the direct path") {
  const auto pinned = context.create_host_buffer<int>(Usage::input, staged_count);
  const auto view = pinned.map(queue, MapFlags::read);
  set_faults({});
  buffer.write(queue, view);
  buffer.write(queue, 0, Ints(1000));
  CHECK(driver_counts().writes == 2);
  CHECK(driver_counts().allocations == 0);
}

TEST_CASE_FIXTURE(OnDiscreteGpu, "a transfer works without pinned memory, and after a failed chunk") {
  set_faults({.refuses_maps = true});
  buffer.write(queue, values);
  CHECK(driver_counts().faults_fired == 1);
  CHECK(driver_counts().writes == 1);

  set_faults({.enqueue = {.nth = 5, .code = CL_INVALID_OPERATION}});
  CHECK_ERROR(buffer.read(queue), CLError, "CLBuffer::read", "CL_INVALID_OPERATION");
  set_faults({.enqueue = {.nth = 5}});
  CHECK((buffer.read(queue) == values));
  CHECK(driver_counts().faults_fired == 1);
}

TEST_SUITE_END();

}  // namespace
}  // namespace clkit::test
