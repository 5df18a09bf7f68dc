#include "runtime/timeline.hpp"

#include <clkit/error.hpp>

#include <algorithm>

#include "runtime/plan_cache.hpp"

namespace clkit::runtime {

std::uint64_t Timeline::before_queueing(std::size_t commands) {
  constexpr std::size_t longest_backlog = 8192;
  // The count need not be exact, so threads may overwrite each other's.
  const std::size_t backlog = backlog_.load(std::memory_order_relaxed);
  backlog_.store(backlog + commands, std::memory_order_relaxed);
  // A shared queue may be waiting for something that the application will do only later.
  if (backlog >= longest_backlog && !is_shared_) wait();
  return ended_;
}

Timeline::Window Timeline::after_queueing(std::uint64_t before,
                                          const std::shared_ptr<const Program>& program) {
  constexpr std::size_t most_suspects = 8;
  std::shared_ptr<const Program> dropped;  // after the lock is
  const std::scoped_lock lock{suspects_lock_};
  if (program && !std::ranges::contains(suspects_, program)) {
    if (suspects_.size() == most_suspects) {
      dropped = std::move(suspects_.front());
      suspects_.erase(suspects_.begin());
    }
    suspects_.push_back(program);
  }
  return {before, started_};
}

void Timeline::share_queue() {
  // Earlier work has no events, and a wait by the application would swallow the report of its failure.
  if (!is_shared_.exchange(true) && backlog_ > 0) wait();
}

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

void Timeline::wait() {
  const std::scoped_lock waiting{wait_mutex_};
  drain(std::nullopt);
}

void Timeline::transfer(std::string_view call, std::size_t bytes, const std::function<void()>& blocking) {
  // The retry is outside the lock, since it calls the application.
  queue_.context().retry_allocation(call, bytes, [&] {
    const std::scoped_lock waiting{wait_mutex_};
    try {
      blocking();
    } catch (const CLError& error) {
      drain(Failure{error.what(), error.code()});
      mark_reported();
      throw CLError(detail::text("{}: {}", call, error.what()), error.code());
    }
  });
}

void Timeline::drain(std::optional<Failure> failure) {
  const std::uint64_t number = ++started_;
  backlog_ = 0;
  std::vector<CLEvent> events;
  std::vector<std::shared_ptr<const Program>> suspects;
  {
    const std::scoped_lock lock{mutex_};
    events.assign(std::move_iterator{events_.begin()}, std::move_iterator{events_.end()});
    events_.clear();
  }
  {
    const std::scoped_lock lock{suspects_lock_};
    suspects.swap(suspects_);
  }
  try {
    queue_.finish();
    for (const CLEvent& event : events) event.wait();
  } catch (const Error& error) {
    const auto* from_driver = dynamic_cast<const CLError*>(&error);
    failure = {error.what(), from_driver ? from_driver->code() : CL_OUT_OF_RESOURCES};
  }
  if (failure) {
    const std::scoped_lock lock{mutex_};
    failures_.emplace(number, *failure);
    for (const auto& program : suspects)
      failure->message += (program == suspects.front() ? "; the last kernels were " : ", ") + program->label;
    if (!unreported_) unreported_ = std::move(failure);
    has_failures_ = true;
  }
  ended_ = number;
}

std::optional<Timeline::Failure> Timeline::failure_of(const Window& work) const {
  if (!has_failures_) return std::nullopt;
  const std::scoped_lock lock{mutex_};
  const auto first = failures_.upper_bound(work.ended);
  if (first == failures_.end() || first->first > work.started + 1) return std::nullopt;
  return first->second;
}

void Timeline::throw_unreported(std::string_view call) {
  const std::scoped_lock lock{mutex_};
  if (const std::optional<Failure> failure = std::exchange(unreported_, std::nullopt))
    throw CLError(detail::text("{}: {}", call, failure->message), failure->code);
}

void Timeline::mark_reported() {
  const std::scoped_lock lock{mutex_};
  unreported_.reset();
}

}  // namespace clkit::runtime
