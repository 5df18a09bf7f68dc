#include <algorithm>
#include <ranges>

#include "cl/fixture.hpp"

namespace clkit::test {
namespace {

TEST_SUITE_BEGIN("mapping");

static_assert(std::ranges::contiguous_range<Mapping<float>> && std::movable<Mapping<float>> &&
              !std::copyable<Mapping<float>>);

TEST_CASE_FIXTURE(OnDevice, "mappings give the same results with and without the driver's help") {
  for (const bool refused : {false, true}) {
    CAPTURE(refused);
    const auto buffer = upload(iota(6));
    const FaultScope faults{{.refuses_maps = refused}};
    {
      const auto view = buffer.map(queue, MapFlags::write);
      CHECK(view.is_fallback() == refused);
      view[1] = 10;
    }
    CHECK(buffer.read(queue) == Ints{0, 10, 2, 3, 4, 5});
    for (int& value : buffer.slice(1, 5).map(queue, MapFlags::read_write, 1, 2)) value *= -1;
    std::ranges::fill(buffer.map(queue, MapFlags::write_discard, 5, 1), 50);
    CHECK(std::ranges::equal(buffer.map(queue, MapFlags::read), Ints{0, 10, -2, -3, 4, 50}));
    CHECK(driver_counts().faults_fired == (refused ? 4 : 0));
  }
}

TEST_CASE_FIXTURE(OnDevice, "the fallback moves only the bytes that its flags need, and aligns its copy") {
  const auto buffer = context.create_buffer<cl_double16>(Usage::input_output, 4);
  const FaultScope faults{{.refuses_maps = true}};
  CHECK(reinterpret_cast<std::uintptr_t>(buffer.map(queue, MapFlags::read, 1, 1).data()) %
            alignof(cl_double16) ==
        0);
  CHECK(driver_counts().bytes_read == 128);
  CHECK(driver_counts().bytes_written == 0);
  buffer.map(queue, MapFlags::write_discard, 0, 2).unmap();
  CHECK(driver_counts().bytes_read == 128);
  CHECK(driver_counts().bytes_written == 256);
}

TEST_CASE_FIXTURE(OnDevice, "MapFallback::never throws MapFailure, and leaves the buffer usable") {
  const auto buffer = upload(iota(4));
  CHECK(!buffer.map(queue, MapFlags::read, MapFallback::never).is_fallback());
  const FaultScope faults{{.refuses_maps = true}};
  CHECK_ERROR(buffer.map(queue, MapFlags::write, MapFallback::never), MapFailure, "CL_MAP_FAILURE",
              "16 bytes");
  CHECK(driver_counts().faults_fired == 1);
  CHECK(buffer.read(queue) == iota(4));
}

TEST_CASE_FIXTURE(OnDevice, "a mapping for writing forbids all commands on the allocation") {
  const auto buffer = upload(iota(64));
  const auto other = upload(iota(64));
  auto view = buffer.map(queue, MapFlags::write, 0, 4);
  CHECK_ERROR(buffer.read(queue), Error, "CLBuffer::read", "mapped for writing");
  CHECK_ERROR(buffer.slice(32, 1).fill(queue, 0), Error, "mapped");
  CHECK_ERROR(buffer.copy_to(queue, other), Error, "mapped");
  CHECK_ERROR(CLBuffer<int>::adopt(buffer.native()).read(queue), Error, "mapped");
  CHECK_ERROR(shared_kernel("add")(queue, {64}, buffer, other, 1), Error, "argument 0 'from'", "mapped");
  CHECK_ERROR(buffer.map(queue, MapFlags::read, 3, 2), Error, "overlap");
  CHECK(buffer.map(queue, MapFlags::read_write, 4, 2)[0] == 4);
  view.unmap();
  CHECK(buffer.read(queue) == iota(64));
}

TEST_CASE_FIXTURE(OnDevice, "a mapping for reading forbids only commands that write") {
  const auto buffer = upload(iota(4));
  const auto other = upload(Ints(4));
  const auto view = buffer.map(queue, MapFlags::read);
  CHECK(buffer.map(queue, MapFlags::read)[3] == 3);
  shared_kernel("add")(queue, {4}, buffer, other, 1);
  CHECK(other.read(queue) == Ints{1, 2, 3, 4});
  CHECK_ERROR(buffer.write(queue, Ints(4)), Error, "mapped for reading");
  CHECK_ERROR(other.copy_to(queue, buffer), Error, "mapped for reading");
  CHECK_ERROR(shared_kernel("increment")(queue, {4}, buffer), Error, "mapped for reading");
}

TEST_CASE_FIXTURE(OnDevice, "a guard is moved, checks at(), and is empty after unmap") {
  const auto buffer = upload(iota(4));
  auto view = buffer.map(queue, MapFlags::write, 0, 2);
  view.at(1) = 10;
  CHECK_ERROR(view.at(2), RangeError, "index 2", "of 2");
  view = buffer.map(queue, MapFlags::write, 2, 2);
  view[1] = 30;
  Mapping<int> moved = std::move(view);
  moved.unmap();
  moved.unmap();
  CHECK(moved.empty());
  CHECK(buffer.read(queue) == Ints{0, 10, 2, 30});
}

TEST_CASE_FIXTURE(OnDevice, "a mapping outlives the release of its buffer and its queue") {
  const auto buffer = upload(iota(4));
  const auto alias = buffer.slice(0, 4);
  const CLQueue own = context.create_queue();
  {
    const auto view = buffer.map(own, MapFlags::write);
    buffer.release();
    own.release();
    view[0] = 9;
  }
  CHECK(alias.read(queue) == Ints{9, 1, 2, 3});
}

TEST_CASE_FIXTURE(OnDevice, "a failed write-back is thrown by unmap, or else once by the queue's next wait") {
  const auto buffer = upload(iota(4));
  // The refused map and the read come first.
  const Faults third_fails{.enqueue = {.nth = 3, .code = CL_INVALID_OPERATION}, .refuses_maps = true};
  const FaultScope faults{third_fails};
  CHECK_ERROR(buffer.map(queue, MapFlags::write).unmap(), CLError, "Mapping::unmap", "CL_INVALID_OPERATION");
  CHECK_NOTHROW(queue.finish());

  const std::vector<std::function<void()>> waits{[&] { queue.finish(); }, [&] { queue.marker().wait(); },
                                                 [&] { static_cast<void>(buffer.read(queue)); }};
  for (const auto& wait : waits) {
    set_faults(third_fails);
    buffer.map(queue, MapFlags::write)[0] = 1;
    CHECK(driver_counts().faults_fired == 2);
    CHECK_ERROR(wait(), CLError, "Mapping::unmap");
    CHECK_NOTHROW(wait());
  }
}

TEST_CASE_FIXTURE(OnDevice, "borrowed memory is current while it is mapped, and after the last release") {
  for (const bool refused : {false, true}) {
    const FaultScope faults{{.refuses_maps = refused, .shadows_host_memory = true}};
    Ints values{1, 2, 3};
    const auto buffer = context.wrap_host_memory(Usage::input_output, std::span{values});
    REQUIRE(driver_counts().faults_fired == 1);
    shared_kernel("increment")(queue, {3}, buffer).wait();
    CHECK(values == Ints{1, 2, 3});
    if (!refused) {
      const auto view = buffer.map(queue, MapFlags::read);
      CHECK(view.data() == values.data());
      CHECK(values == Ints{2, 3, 4});
    }
    const auto tail = buffer.slice(1, 2);
    buffer.release();
    tail.fill(queue, 9);
    tail.release();
    CHECK(values == Ints{2, 9, 9});
  }
}

TEST_CASE_FIXTURE(OnDevice, "a vector that is moved in is used in place, and kept when the call fails") {
  Ints values{1, 2, 3};
  const int* const address = values.data();
  const auto wrap = [&] { return context.wrap_host_memory(Usage::input_output, std::move(values)); };
  {
    const FaultScope faults{{.allocation = {.nth = 1, .times = always}}};
    CHECK_ERROR(wrap(), OutOfMemory);
  }
  const auto buffer = wrap();
  shared_kernel("increment").launch(queue, {3}, buffer);
  const auto view = buffer.map(queue, MapFlags::read);
  CHECK(view.data() == address);
  CHECK(std::ranges::equal(view, Ints{2, 3, 4}));
}

TEST_CASE_FIXTURE(OnDevice, "host memory that is not aligned for a vector type is refused") {
  alignas(16) std::array<float, 5> values{};
  const auto odd = context.wrap_host_memory(Usage::input, std::span{values}.subspan(1));
  CHECK_ERROR(odd.as<cl_float4>(), TypeError, "aligned to 16");
  CHECK_ERROR(shared_kernel("sum_lanes")(queue, {1}, odd.as<std::byte>(), upload(Floats(1))), TypeError,
              "aligned to 16");
}

TEST_SUITE_END();

}  // namespace
}  // namespace clkit::test
