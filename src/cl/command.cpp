#include "cl/command.hpp"

namespace clkit::detail {

void Command::wait_for(WaitList after) {
  for (const CLEvent& handle : after.events()) {
    const auto event = state_of(handle, call);
    if (query<cl_context>(event->event, CL_EVENT_CONTEXT, call) != queue->context->context()) {
      throw Error{text("{}: an event in the wait list belongs to another context than the queue", call)};
    }
    // PoCL would accept the command, and never end it.
    const auto status = query<cl_int>(event->event, CL_EVENT_COMMAND_EXECUTION_STATUS, call);
    if (status < 0) {
      throw CLError{
          text("{}: {} in the wait list failed with {}", call, event->label.words, describe_code(status)),
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
    }
    // A queue may wait for another one's event only if that queue was flushed.
    if (status != CL_COMPLETE && event->queue.lock() != queue) event->flush();
    waits_.push_back(event->event);
  }
  queue->context->hold_if_gated(queue);
}

cl::Event Command::start_nothing() const { return start(0, clEnqueueMarkerWithWaitList); }

void Command::await_turn() const {
  if (has_predecessors()) await(start_nothing(), call);
}

CLEvent Command::publish(cl::Event event, std::shared_ptr<const std::string> owner_of_call) const {
  return Access::wrap<CLEvent>(
      std::make_shared<EventState>(std::move(event), queue, Label{call, std::move(owner_of_call)}));
}

}  // namespace clkit::detail
