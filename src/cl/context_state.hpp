#pragma once

#include <clkit/cl/context.hpp>

#include <atomic>
#include <mutex>

#include "cl/device_state.hpp"
#include "cl/open_mappings.hpp"
#include "cl/staging.hpp"
#include "support/weak_set.hpp"

namespace clkit::detail {

struct Allocation;
class EventState;
class PressureCallback;
class ProgramState;
class QueueState;

/// A context, and all that clkit knows about it. There is one for each native context.
class ContextState : public std::enable_shared_from_this<ContextState> {
 public:
  static constexpr std::string_view noun = "context";
  explicit ContextState(cl_context native);

  static WeakSet<ContextState>& all();
  static std::shared_ptr<ContextState> of(cl_context native);

  /// A private queue, so that setting memory up never waits behind the application's work.
  std::shared_ptr<QueueState> service_queue();

  /// Waits for every queue but those that may be waiting for the caller: see hold_if_gated.
  void settle_queues() const;

  /// Notes that `queue` got a wait list. While a user event is open, a wait for such a queue might never end,
  /// so it is neither settled nor destroyed until all of them have ended.
  void hold_if_gated(const std::shared_ptr<QueueState>& queue);
  void user_event_opened();
  void user_event_ended();

  /// The least, or the greatest, value of a property among the devices.
  std::size_t least(std::size_t DeviceState::* property) const;
  std::size_t greatest(std::size_t DeviceState::* property) const;

  cl::Context context;
  std::vector<std::shared_ptr<DeviceState>> devices;
  std::optional<std::endian> byte_order;

  WeakSet<QueueState> queues;
  WeakSet<Allocation> allocations;
  WeakSet<void> kernels;
  WeakSet<EventState> user_events;
  WeakSet<ProgramState> unsaved_programs;
  WeakSet<MemoryCache> caches;
  WeakSet<PressureCallback> pressure_callbacks;
  std::atomic<std::size_t> allocated_bytes = 0;
  std::atomic<bool> has_compiled = false;
  OpenMappings mappings;
  Staging staging;

 private:
  std::mutex mutex_;
  cl::CommandQueue service_queue_;
  std::size_t open_user_events_ = 0;
  std::vector<std::shared_ptr<QueueState>> gated_queues_;
};

inline std::shared_ptr<ContextState> state_of(const CLContext& context, std::string_view call) {
  return Access::pin<ContextState>(context, call);
}

}  // namespace clkit::detail
