#include <algorithm>
#include <cstdio>

#include "cl/command.hpp"

namespace clkit {
namespace detail {
namespace {

CLQueue share_queue(const std::shared_ptr<ContextState>& context, const cl::CommandQueue& queue,
                    QueueState::Owner owner) {
  return Access::wrap<CLQueue>(context->queues.find_or_add(
      queue(), [&] { return std::make_shared<QueueState>(context, queue, owner); }));
}

std::shared_ptr<DeviceState> find_member(const ContextState& context, cl_device_id id) {
  const auto found = std::ranges::find(context.devices, id, [](const auto& each) { return each->device(); });
  return found == context.devices.end() ? nullptr : *found;
}

}  // namespace

QueueState::QueueState(std::shared_ptr<ContextState> owning_context, cl::CommandQueue native, Owner owner)
    : context(std::move(owning_context)), queue(std::move(native)), owner_(owner) {
  auto* const id = query<cl_device_id>(queue, CL_QUEUE_DEVICE, "CLQueue");
  device = find_member(*context, id);
  // Some drivers let a queue use a sub-device of one of the context's devices.
  if (!device) device = std::make_shared<DeviceState>(id);
  const auto properties = query<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES, "CLQueue");
  is_out_of_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

QueueState::~QueueState() {
  // Work that nothing can wait for any more would still be running when the process exits.
  if (owner_ == Owner::clkit) settle();
  for (const KeptMemory& kept : kept_) kept.event.wait();
  for (const DeferredError& deferred : deferred_) {
    std::fputs(text("clkit: a queue ended before it could report: {}\n", deferred.message).c_str(), stderr);
  }
}

void QueueState::settle(std::string_view call) noexcept {
  std::unique_lock lock{mutex_};
  const cl::CommandQueue timed = stand_in_;
  lock.unlock();
  const cl_int outcome = queue.finish();
  run_deferring_errors([&] { check_outcome(timed() ? std::min(outcome, timed.finish()) : outcome, call); });
}

void QueueState::keep_until(cl::Event event, std::shared_ptr<const void> memory) {
  const std::scoped_lock lock{mutex_};
  drop_finished_memory();
  kept_.push_back({std::move(event), std::move(memory)});
}

void QueueState::after_wait() {
  const std::scoped_lock lock{mutex_};
  drop_finished_memory();
  if (deferred_.empty()) return;
  const std::exception_ptr error = deferred_.front().error;
  deferred_.erase(deferred_.begin());
  std::rethrow_exception(error);
}

cl::CommandQueue QueueState::stand_in(std::string_view call) {
  const auto properties = query<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES, call);
  if ((properties & CL_QUEUE_PROFILING_ENABLE) != 0) return {};
  if (is_out_of_order) {
    throw Error{text("{}: an out-of-order queue must be created with Profiling::on to be timed", call)};
  }
  const std::scoped_lock lock{mutex_};
  cl_int code = CL_SUCCESS;
  if (!stand_in_()) stand_in_ = {context->context, device->device, CL_QUEUE_PROFILING_ENABLE, &code};
  check(code, call);
  return stand_in_;
}

bool QueueState::attach(std::shared_ptr<Recorder> recorder) {
  const std::scoped_lock lock{mutex_};
  if (is_timed_.exchange(true)) return false;
  recorder_ = std::move(recorder);
  return true;
}

void QueueState::detach(const Recorder& recorder) {
  const std::scoped_lock lock{mutex_};
  if (recorder_.get() != &recorder) return;
  recorder_.reset();
  is_timed_ = false;
}

std::shared_ptr<Recorder> QueueState::attached_recorder() const {
  const std::scoped_lock lock{mutex_};
  return recorder_;
}

void QueueState::drop_finished_memory() {
  cl_int status = CL_QUEUED;
  while (!kept_.empty() &&
         kept_.front().event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status) == CL_SUCCESS &&
         status <= CL_COMPLETE) {
    if (status < CL_COMPLETE && device->is_pocl()) cancelled_.push_back(std::move(kept_.front().event));
    kept_.pop_front();
  }
}

}  // namespace detail

using namespace detail;

CLQueue CLContext::create_queue(QueueOptions options) const {
  return create_queue(devices().front(), options);
}

CLQueue CLContext::create_queue(const CLDevice& device, QueueOptions options) const {
  constexpr std::string_view call = "CLContext::create_queue";
  const auto context = state_of(*this, call);
  const auto member = find_member(*context, device.native());
  if (!member) throw Error{text("{}: '{}' is not a device of this context", call, device.name())};

  cl_command_queue_properties properties = 0;
  if (options.order == QueueOrder::out_of_order) properties |= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  if (options.profiling == Profiling::on) properties |= CL_QUEUE_PROFILING_ENABLE;
  cl_int code = CL_SUCCESS;
  const cl::CommandQueue queue{context->context, member->device, properties, &code};
  check(code, call);
  return share_queue(context, queue, QueueState::Owner::clkit);
}

CLQueue CLQueue::adopt(cl_command_queue queue) {
  constexpr std::string_view call = "CLQueue::adopt";
  check_not_null(queue, call);
  const auto native = retained<cl::CommandQueue>(queue);
  return share_queue(ContextState::of(query<cl_context>(native, CL_QUEUE_CONTEXT, call)), native,
                     QueueState::Owner::other);
}

cl_command_queue CLQueue::native() const { return state_of(*this, "CLQueue::native")->queue(); }

CLDevice CLQueue::device() const {
  return Access::wrap<CLDevice>(state_of(*this, "CLQueue::device")->device);
}

CLContext CLQueue::context() const {
  return Access::wrap<CLContext>(state_of(*this, "CLQueue::context")->context);
}

bool CLQueue::is_out_of_order() const { return state_of(*this, "CLQueue::is_out_of_order")->is_out_of_order; }

void CLQueue::flush() const { state_of(*this, "CLQueue::flush")->flush("CLQueue::flush"); }

void CLQueue::finish() const {
  constexpr std::string_view call = "CLQueue::finish";
  const auto queue = state_of(*this, call);
  queue->settle(call);
  queue->after_wait();
}

CLEvent CLQueue::marker(WaitList after) const {
  const Command command{"CLQueue::marker", *this, after};
  return command.publish(command.start_nothing());
}

CLEvent CLQueue::barrier(WaitList after) const {
  const Command command{"CLQueue::barrier", *this, after};
  return command.publish(command.start(0, [](auto... all) { return clEnqueueBarrierWithWaitList(all...); }));
}

}  // namespace clkit
