#include "cl/allocation.hpp"

#include <algorithm>
#include <cstdio>

namespace clkit::detail {
namespace {

bool is_all_cpus(const ContextState& context) {
  return std::ranges::all_of(context.devices,
                             [](const auto& device) { return device->type == DeviceType::cpu; });
}

cl_mem_flags placement_flags(const ContextState& context, Placement placement) {
  if (placement == Placement::application) return CL_MEM_USE_HOST_PTR;
  // With this flag a CPU driver allocates at once and can refuse. Without it, PoCL aborts at first use.
  return placement == Placement::driver_host || is_all_cpus(context) ? CL_MEM_ALLOC_HOST_PTR : 0;
}

// GPU drivers allocate at first use. With several devices, it is not known yet which one will need the
// memory.
bool needs_commit(const ContextState& context, Placement placement) {
  return placement == Placement::device && context.devices.size() == 1 && !is_all_cpus(context);
}

void commit(const Allocation& allocation, const Command& command) {
  const auto migrate = [&](cl_command_queue queue, auto... events) {
    return clEnqueueMigrateMemObjects(queue, 1, &allocation.memory(), CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
                                      events...);
  };
  await(command.start(allocation.bytes, migrate), command.call);
}

std::shared_ptr<Allocation> allocate_once(const std::shared_ptr<ContextState>& context,
                                          const AllocationRequest& request) try {
  cl_int code = CL_SUCCESS;
  const cl::Memory native = owned_memory(
      request.create(usage_flags(request.usage) | placement_flags(*context, request.placement), &code));
  check(code, request.call);
  auto allocation = Allocation::of(native, request.call);
  const bool commits = needs_commit(*context, request.placement);
  if (commits || request.initialize) {
    Command command{request.call, context->service_queue()};
    if (commits) commit(*allocation, command);
    if (request.initialize) request.initialize(allocation, command);
  }
  return allocation;
} catch (const CLError& error) {
  // No kernel runs here, so these codes can only be about the new memory, even when an event reports them.
  const int code = error.code();
  if (code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
      code == CL_OUT_OF_HOST_MEMORY) {
    throw OutOfMemory{error.what()};
  }
  throw;
}

}  // namespace

cl_mem_flags usage_flags(Usage usage) {
  if (usage == Usage::input_output) return CL_MEM_READ_WRITE;
  return usage == Usage::input ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
}

Usage usage_from(cl_mem_flags flags) {
  if ((flags & CL_MEM_READ_ONLY) != 0) return Usage::input;
  return (flags & CL_MEM_WRITE_ONLY) != 0 ? Usage::output : Usage::input_output;
}

Allocation::Allocation(std::shared_ptr<ContextState> its_context, cl::Memory native, std::size_t size,
                       cl_mem_flags flags)
    : context(std::move(its_context)),
      memory(std::move(native)),
      bytes(size),
      usage(usage_from(flags)),
      is_driver_host_memory((flags & CL_MEM_ALLOC_HOST_PTR) != 0) {
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    host_address = reinterpret_cast<std::uintptr_t>(query<void*>(memory, CL_MEM_HOST_PTR, "CLBuffer"));
  }
  context->allocated_bytes += bytes;
}

Allocation::~Allocation() {
  context->allocated_bytes -= bytes;
  try {
    if (is_borrowed) return_borrowed_memory();
  } catch (const std::exception& error) {
    // The queue that did the work is the one whose user waits for these values.
    for (const auto& queue : context->queues.snapshot()) {
      if (users_.empty() || queue->queue() != users_.back()()) continue;
      queue->run_deferring_errors([] { throw; });
      return;
    }
    std::fputs(text("clkit: {}\n", error.what()).c_str(), stderr);
  }
}

std::shared_ptr<Allocation> Allocation::of(const cl::Memory& native, std::string_view call) {
  const auto context = ContextState::of(query<cl_context>(native, CL_MEM_CONTEXT, call));
  return context->allocations.find_or_add(native(), [&] {
    return std::make_shared<Allocation>(context, native, query<std::size_t>(native, CL_MEM_SIZE, call),
                                        query<cl_mem_flags>(native, CL_MEM_FLAGS, call));
  });
}

void Allocation::use_on_slowly(std::string_view call, const QueueState& queue) {
  if (queue.context != context) {
    throw Error{text("{}: the memory (on '{}') and the queue (on '{}') belong to different contexts", call,
                     context->devices.front()->name, queue.device->name)};
  }
  const std::scoped_lock lock{mutex_};
  if (std::ranges::none_of(users_, [&](const auto& user) { return user() == queue.queue(); })) {
    users_.push_back(queue.queue);
  }
}

void Allocation::retire(cl::Memory sub_buffer) noexcept try {
  const std::scoped_lock lock{mutex_};
  retired_.push_back(std::move(sub_buffer));
  if (retired_.size() <= 2 * busy_at_last_sweep_) return;
  std::erase_if(retired_, [](const cl::Memory& each) { return each.getInfo<CL_MEM_REFERENCE_COUNT>() <= 1; });
  busy_at_last_sweep_ = retired_.size();
} catch (const std::bad_alloc&) {
  return;  // It is released at once, which the specification allows.
}

// A map is the one command that the specification promises to update the application's memory.
void Allocation::return_borrowed_memory() {
  constexpr const char* call = "releasing a buffer on borrowed memory";
  if (is_exposed) context->settle_queues();
  cl_int outcome = CL_SUCCESS;
  for (const cl::CommandQueue& user : users_) outcome = std::min(outcome, user.finish());
  check_outcome(outcome, call);

  const cl::CommandQueue queue = context->service_queue()->queue;
  cl_int code = CL_SUCCESS;
  void* const mapped =
      clEnqueueMapBuffer(queue(), memory(), CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr, nullptr, &code);
  if (code == CL_SUCCESS) {
    check(queue.enqueueUnmapMemObject(memory, mapped), call);
    check_outcome(queue.finish(), call);
  } else {
    // The specification also allows a read into the buffer's own host memory, if no command is using it.
    void* const host = query<void*>(memory, CL_MEM_HOST_PTR, call);
    check(clEnqueueReadBuffer(queue(), memory(), CL_TRUE, 0, bytes, host, 0, nullptr, nullptr), call);
  }
}

std::shared_ptr<Allocation> allocate(const std::shared_ptr<ContextState>& context,
                                     const AllocationRequest& request) {
  if (request.count == 0) {
    return std::make_shared<Allocation>(context, cl::Memory{}, 0, usage_flags(request.usage));
  }
  const std::size_t limit = context->least(&DeviceState::max_allocation);
  if (request.count > limit / request.element_size) {
    throw TooLarge{
        text("{}: {} elements of {} bytes asked for, but the largest allocation on '{}' is {} bytes",
             request.call, request.count, request.element_size, context->devices.front()->name, limit)};
  }
  std::shared_ptr<Allocation> allocation;
  retry(*context, request.call, request.count * request.element_size,
        [&] { allocation = allocate_once(context, request); });
  return allocation;
}

}  // namespace clkit::detail
