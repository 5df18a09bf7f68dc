#include <thread>

#include "tensor/fixture.hpp"

namespace clkit::test {
namespace {

/// Has `launch` queue a kernel that fails, and checks who hears of it.
void check_failed_kernel_spoils_its_results(KernelFailure how) {
  const Tensor x = stored(2, 3);
  const FaultScope faults{{.kernel = {.nth = 1}, .kernel_failure = how}};
  const Tensor spoiled = x * x + 1;
  const Tensor computed_before_the_report = spoiled * spoiled + 1;
  CHECK_ERROR(floats(computed_before_the_report), CLError, "Tensor::to_vector: ", "kernel 'multiply_add");
  CHECK(driver_counts().faults_fired > 0);

  set_faults({});
  const TemporaryFolder folder;
  std::ostringstream out;
  for (const Tensor& y : {spoiled, computed_before_the_report, sum(spoiled), reshape(spoiled, {2, 1})}) {
    CHECK_ERROR(floats(y), CLError, "kernel 'multiply_add");
    CHECK_ERROR(y.block_until_ready(), CLError, "kernel 'multiply_add");
    CHECK_THROWS_AS(static_cast<void>(to_buffer<float>(y)), CLError);
    CHECK_THROWS_AS(static_cast<void>(y.to(Device{y.device().context().create_queue()})), CLError);
    CHECK_THROWS_AS(save_npy(folder.path() / "y.npy", y), CLError);
    CHECK_THROWS_AS(out << y, CLError);
  }
  CHECK(floats(x * x + 1) == Floats{10, 10});
  CHECK_NOTHROW(default_device().synchronize());
}

TEST_CASE("a failed kernel is named at every read of its result, and of what is computed from that") {
  check_failed_kernel_spoils_its_results(KernelFailure::next_wait);
  check_failed_kernel_spoils_its_results(KernelFailure::every_wait);
}

TEST_CASE_FIXTURE(OnNewDevice, "on the application's queue, that holds even if only an event tells") {
  check_failed_kernel_spoils_its_results(KernelFailure::event_only);
}

TEST_CASE("synchronize() reports a failure once, even if a read of a sound tensor saw it first") {
  const Tensor x = stored(2, 3);
  const FaultScope faults{{.kernel = {.nth = 1}, .kernel_failure = KernelFailure::next_wait}};
  const Tensor spoiled = x * x + 1;
  const Tensor launches_it = spoiled * spoiled + 1;
  CHECK(floats(x) == Floats{3, 3});
  CHECK_ERROR(default_device().synchronize(), CLError, "Device::synchronize: ", "'multiply_add");
  CHECK_NOTHROW(default_device().synchronize());
  CHECK_THROWS_AS(floats(launches_it), CLError);
}

TEST_CASE_FIXTURE(OnNewDevice, "a failure survives the application's own wait, and many later launches") {
  const Tensor x = stored(2, 3);
  const FaultScope faults{{.kernel = {.nth = 1}, .kernel_failure = KernelFailure::next_wait}};
  Tensor y = x;
  for (int i = 0; i < 1000; ++i) y = y * y + 1;
  CHECK_THROWS_AS(queue.finish(), CLError);
  CHECK_ERROR(floats(y), CLError, "kernel 'multiply_add");
}

TEST_CASE("a failure survives the application's wait on a queue that it takes later" *
          ON_REQUEST("taken_queue")) {
  const Tensor x = stored(2, 3);
  const FaultScope faults{{.kernel = {.nth = 1}, .kernel_failure = KernelFailure::next_wait}};
  const Tensor spoiled = x * x + 1;
  const Tensor launches_it = spoiled * spoiled + 1;
  default_device().queue().finish();
  CHECK_ERROR(floats(spoiled), CLError, "kernel 'multiply_add");
}

TEST_CASE("a failure survives the waits of an allocation's retry") {
  const Tensor x = stored(2, 3);
  default_device().trim();
  const FaultScope faults{
      {.allocation = {.nth = 2}, .kernel = {.nth = 1}, .kernel_failure = KernelFailure::next_wait}};
  const Tensor spoiled = x * x + 1;
  CHECK_ERROR(floats(spoiled * spoiled + 1), CLError, "kernel 'multiply_add");
  CHECK(driver_counts().allocations == 3);
}

TEST_CASE("no thread reads garbage when another one is told of its kernel's failure") {
  const Tensor x = stored(2, 3);
  const auto can_read = [](const Tensor& tensor) {
    try {
      return !floats(tensor).empty();
    } catch (const CLError&) {
      return false;
    }
  };
  const FaultScope faults{
      {.kernel = {.nth = 1, .times = always}, .kernel_failure = KernelFailure::next_wait}};
  const std::jthread reader{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) can_read(x);
  }};
  int garbage = 0;
  for (int i = 0; i < 500; ++i) garbage += can_read(x * x + 1) ? 1 : 0;
  CHECK(garbage == 0);
}

/// Buffers, an image, a user's kernel, and tensors on two queues.
struct MixedWorkload : OnNewDevice {
  Device second{context.create_queue()};
  Tensor earlier = stored(1000, 2);

  [[nodiscard]] float run() const {
    const Scope scope;
    const auto buffer = context.create_buffer(Usage::input_output, Floats(1000, 1));
    context.create_program("kernel void triple(global float* x) { x[get_global_id(0)] *= 3; }")
        .kernel("triple")(queue, {1000}, buffer)
        .wait();
    const CLImage2D image =
        context.create_image(Usage::input, ImageFormat{ChannelOrder::rgba, ChannelType::unorm8}, 4, 4);
    const Tensor product = from_buffer(queue, buffer) * earlier + 1;
    const Tensor alias = reshape(product, {10, 100}).eval();
    to_buffer<float>(product).slice(0, 500).fill(queue, 0);
    const Tensor total =
        jit([](const Tensor& a, const Tensor& b) { return sum(a) + sum(b); })(product, alias);
    return (total.to(second) * tensor(2.0F, second) + 1).item<float>();
  }

  static constexpr float result = (500 * 7 + 1000 * 7) * 2 + 1;
};

/// Runs the workload with `fault` at each call in turn, and returns how many of those runs threw.
int sweep(FailingCall Faults::* kind, FailingCall fault) {
  int thrown = 0;
  for (fault.nth = 1;; ++fault.nth) {
    CAPTURE(fault.nth);
    const MixedWorkload workload;
    Faults faults;
    faults.*kind = fault;
    set_faults(faults);
    try {
      CHECK(workload.run() == MixedWorkload::result);
    } catch (const Error&) {
      ++thrown;
    }
    const bool fired = driver_counts().faults_fired > 0;
    set_faults({});
    CHECK(floats(workload.earlier) == Floats(1000, 2));
    CHECK(workload.run() == MixedWorkload::result);
    CHECK(workload.device.stats().bytes_in_use == 4096);
    if (!fired) {
      CHECK(fault.nth > 4);
      return thrown;
    }
  }
}

TEST_CASE("whichever allocation fails, the workload recovers and leaks nothing") {
  CHECK(sweep(&Faults::allocation, {}) == 0);
  CHECK(sweep(&Faults::allocation, {.times = always}) > 4);
}

TEST_CASE("whichever enqueue fails, the workload recovers and leaks nothing") {
  CHECK(sweep(&Faults::enqueue, {.code = CL_OUT_OF_RESOURCES}) > 4);
}

TEST_CASE("whichever enqueue runs out of memory, the workload recovers and leaks nothing" *
          ON_REQUEST("soak")) {
  CHECK(sweep(&Faults::enqueue, {}) == 0);
  CHECK(sweep(&Faults::enqueue, {.times = always}) > 4);
}

TEST_CASE("whichever build fails, the workload recovers and leaks nothing") {
  CHECK(sweep(&Faults::build, {.times = always, .code = CL_BUILD_PROGRAM_FAILURE}) > 3);
}

TEST_CASE("whichever kernel fails after its launch, the workload throws, recovers and leaks nothing") {
  CHECK(sweep(&Faults::kernel, {}) > 3);
}

}  // namespace
}  // namespace clkit::test
