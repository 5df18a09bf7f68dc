// An application whose settings for the Khronos bindings differ from clkit's: exceptions, and OpenCL 3.0. At
// -O0 it emits its own copies of their inline functions, which a linker would prefer to any in the library.

#define CL_HPP_ENABLE_EXCEPTIONS
#ifdef CLKIT_FIRST
#include <clkit/cl.hpp>
#endif
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

#include <clkit/interop/opencl_hpp.hpp>

#include "support/checks.hpp"
#include "support/faults.hpp"

static_assert(CL_TARGET_OPENCL_VERSION == 300);

namespace clkit::test {
namespace {

TEST_CASE("the application gets its exceptions, and clkit keeps its own") {
  const CLContext context = create_best_context();
  CHECK_ERROR(cl::Buffer(to_hpp(context), CL_MEM_READ_WRITE, 0), cl::Error, "clCreateBuffer");

  const CLEvent done = context.create_buffer<int>(Usage::input, 1).fill(context.create_queue(), 1);
  cl_ulong time = 0;
  CHECK_ERROR(to_hpp(done).getProfilingInfo(CL_PROFILING_COMMAND_END, &time), cl::Error);
  CHECK_ERROR(done.times(), CLError, "Profiling::on");
}

template <class Handle>
void check_round_trip(const Handle& handle) {
  const std::size_t before = driver_counts().live_handles;
  CHECK(from_hpp(to_hpp(handle)).native() == handle.native());
  CHECK(driver_counts().live_handles == before);
}

TEST_CASE("every handle converts both ways, and leaves the reference counts as they were") {
  const CLContext context = create_best_context();
  const CLQueue queue = context.create_queue();
  const CLProgram program = context.create_program("kernel void k() {}", {.cache = DiskCache::off});
  check_round_trip(queue.device());
  check_round_trip(context);
  check_round_trip(queue);
  check_round_trip(queue.marker());
  check_round_trip(context.create_image(Usage::input, {}, 2, 2));
  check_round_trip(context.create_image(Usage::input, {}, 2, 2, 2));
  check_round_trip(context.create_sampler());
  check_round_trip(program);
  check_round_trip(program.kernel("k"));

  const cl::Buffer survivor = to_hpp(context.create_buffer(Usage::input, std::vector{1, 2}));
  CHECK(from_hpp<int>(survivor).read(queue) == std::vector{1, 2});
}

}  // namespace
}  // namespace clkit::test
