// Creating, retaining and releasing: the counts, the memory cap, and failing builds.

#include "support/layer/layer.hpp"

namespace clkit::test::layer {
namespace {

template <auto Call, class Handle, class... Args>
Handle create(Args... arguments) {
  Handle handle = (next->*Call)(arguments...);
  if (handle) ++locked()->counts.live_handles;
  return handle;
}

template <auto Call, class Handle>
cl_int retain(Handle handle) {
  {
    const Locked state;
    ++state->counts.live_handles;
    if constexpr (std::is_same_v<Handle, cl_mem>) {
      if (const auto found = state->memories.find(handle); found != state->memories.end())
        ++found->second.references;
    }
  }
  return (next->*Call)(handle);
}

void drop_memory(const Locked& state, cl_mem handle) {
  const auto found = state->memories.find(handle);
  if (found == state->memories.end() || --found->second.references > 0) return;
  const Memory memory = found->second;
  state->memories.erase(found);
  if (memory.is_committed) state->counts.live_bytes -= memory.bytes;
  if (memory.is_committed && state->faults.frees_late) state->bytes_being_freed += memory.bytes;
  if (memory.parent) drop_memory(state, memory.parent);
}

template <auto Call, class Handle>
cl_int release(Handle handle) {
  {
    const Locked state;
    --state->counts.live_handles;
    if constexpr (std::is_same_v<Handle, cl_mem>) drop_memory(state, handle);
    if constexpr (std::is_same_v<Handle, cl_kernel>) state->kernel_memories.erase(handle);
  }
  return (next->*Call)(handle);
}

template <class Create>
cl_mem allocate(std::byte* shadowed, cl_int* code, Create create_in_driver) {
  const auto refuse = [&](cl_int error) -> cl_mem {
    if (code) *code = error;
    return nullptr;
  };
  if (const Locked state; state->fires(state->faults.allocation, ++state->counts.allocations)) {
    return refuse(state->faults.allocation.code);
  }
  cl_mem memory = create_in_driver();
  if (!memory) return nullptr;
  std::size_t bytes = 0;
  next->clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
  {
    const Locked state;
    state->memories[memory] = {.bytes = bytes, .shadowed = shadowed};
    if (state->faults.allocates_late || state->commit(memory)) {
      ++state->counts.live_handles;
      return memory;
    }
    state->memories.erase(memory);
  }
  next->clReleaseMemObject(memory);
  return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* code) {
  const bool shadows = (flags & CL_MEM_USE_HOST_PTR) != 0 && locked()->faults.shadows_host_memory;
  if (shadows) {
    flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    ++locked()->counts.faults_fired;
  }
  return allocate(shadows ? static_cast<std::byte*>(host) : nullptr, code,
                  [&] { return next->clCreateBuffer(context, flags, size, host, code); });
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* description, void* host, cl_int* code) {
  return allocate(nullptr, code,
                  [&] { return next->clCreateImage(context, flags, format, description, host, code); });
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* code) {
  cl_mem memory = create<&cl_icd_dispatch::clCreateSubBuffer, cl_mem>(parent, flags, type, region, code);
  if (memory) {
    const Locked state;
    state->memories[memory] = {.parent = parent};
    ++state->memories.at(parent).references;
  }
  return memory;
}

// A shadowed buffer must still look like one on application memory.
cl_int memory_info(cl_mem memory, cl_mem_info name, std::size_t room, void* out, std::size_t* out_size) {
  const cl_int code = next->clGetMemObjectInfo(memory, name, room, out, out_size);
  const Locked state;
  const auto found = state->memories.find(memory);
  if (code != CL_SUCCESS || out == nullptr || found == state->memories.end()) return code;
  if (!found->second.shadowed) return code;
  if (name == CL_MEM_HOST_PTR) *static_cast<void**>(out) = found->second.shadowed;
  if (name == CL_MEM_FLAGS) *static_cast<cl_mem_flags*>(out) ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  return code;
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint created = 0;
  const cl_int code = next->clCreateKernelsInProgram(program, room, kernels, &created);
  if (count) *count = created;
  if (code == CL_SUCCESS && kernels) locked()->counts.live_handles += created;
  return code;
}

template <auto Call, std::size_t DriverCounts::* Count, class... Args>
cl_program create_program(Args... arguments) {
  ++(locked()->counts.*Count);
  return create<Call, cl_program>(arguments...);
}

template <class... Args>
cl_int build_program(Args... arguments) {
  if (const Locked state; state->fires(state->faults.build, ++state->builds)) return state->faults.build.code;
  return next->clBuildProgram(arguments...);
}

cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info name, std::size_t room,
                  void* out, std::size_t* out_size) {
  const auto log = locked()->faults.build_log;
  if (log && name == CL_PROGRAM_BUILD_LOG) return answer(log->c_str(), log->size() + 1, room, out, out_size);
  return next->clGetProgramBuildInfo(program, device, name, room, out, out_size);
}

}  // namespace

void install_objects(cl_icd_dispatch& table) {
  using T = cl_icd_dispatch;
  table.clCreateContext = create<&T::clCreateContext>;
  table.clCreateContextFromType = create<&T::clCreateContextFromType>;
  table.clCreateCommandQueue = create<&T::clCreateCommandQueue>;
  table.clCreateCommandQueueWithProperties = create<&T::clCreateCommandQueueWithProperties>;
  table.clCreateSampler = create<&T::clCreateSampler>;
  table.clCreateKernel = create<&T::clCreateKernel>;
  table.clCreateBuffer = create_buffer;
  table.clCreateImage = create_image;
  table.clCreateSubBuffer = create_sub_buffer;
  table.clGetMemObjectInfo = memory_info;
  table.clCreateKernelsInProgram = create_kernels;
  table.clCreateProgramWithSource =
      create_program<&T::clCreateProgramWithSource, &DriverCounts::source_builds>;
  table.clCreateProgramWithBinary =
      create_program<&T::clCreateProgramWithBinary, &DriverCounts::binary_loads>;
  table.clBuildProgram = build_program;
  table.clGetProgramBuildInfo = build_info;

  table.clRetainContext = retain<&T::clRetainContext>;
  table.clRetainCommandQueue = retain<&T::clRetainCommandQueue>;
  table.clRetainMemObject = retain<&T::clRetainMemObject>;
  table.clRetainSampler = retain<&T::clRetainSampler>;
  table.clRetainProgram = retain<&T::clRetainProgram>;
  table.clRetainKernel = retain<&T::clRetainKernel>;
  table.clRetainEvent = retain<&T::clRetainEvent>;
  table.clReleaseContext = release<&T::clReleaseContext>;
  table.clReleaseCommandQueue = release<&T::clReleaseCommandQueue>;
  table.clReleaseMemObject = release<&T::clReleaseMemObject>;
  table.clReleaseSampler = release<&T::clReleaseSampler>;
  table.clReleaseProgram = release<&T::clReleaseProgram>;
  table.clReleaseKernel = release<&T::clReleaseKernel>;
  table.clReleaseEvent = release<&T::clReleaseEvent>;
}

}  // namespace clkit::test::layer
