#include "runtime/timeline.hpp"

#include <clkit/error.hpp>

#include <algorithm>

namespace clkit::runtime {

void Timeline::watch(CLEvent event) {
  constexpr std::size_t batch = 256;
  const std::scoped_lock lock{mutex_};
  events_.push_back(std::move(event));
  if (events_.size() % batch != 0) return;
  // The first failure stays for the next wait, which blames all the work since the last one.
  auto next = events_.begin();
  if (next->status() == EventStatus::failed) ++next;
  const auto is_done_with = [&](const CLEvent& each) {
    const EventStatus status = each.status();
    return status == EventStatus::complete || (status == EventStatus::failed && next != events_.begin());
  };
  events_.erase(next, std::find_if_not(next, events_.end(), is_done_with));
}

std::optional<Timeline::Failure> Timeline::wait() {
  const std::scoped_lock waiting{wait_mutex_};
  const std::uint64_t number = ++started_;
  std::deque<CLEvent> events;
  if (is_shared_) {
    const std::scoped_lock lock{mutex_};
    events.swap(events_);
  }
  std::optional<Failure> failure;
  try {
    queue_.finish();
    for (const CLEvent& event : events) event.wait();
  } catch (const Error& error) {
    const auto* from_driver = dynamic_cast<const CLError*>(&error);
    failure = {error.what(), from_driver ? from_driver->code() : CL_OUT_OF_RESOURCES};
    const std::scoped_lock lock{mutex_};
    failures_.emplace(number, *failure);
    has_failures_ = true;
  }
  ended_ = number;
  return failure;
}

std::optional<Timeline::Failure> Timeline::failure_of(const Window& work) const {
  if (!has_failures_) return std::nullopt;
  const std::scoped_lock lock{mutex_};
  const auto first = failures_.upper_bound(work.ended);
  if (first == failures_.end() || first->first > work.started + 1) return std::nullopt;
  return first->second;
}

}  // namespace clkit::runtime
