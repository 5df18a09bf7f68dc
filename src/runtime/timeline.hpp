#pragma once

#include <clkit/cl/queue.hpp>

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

namespace clkit::runtime {

/// Finds out which queued work has failed.
///
/// An event for each launch would cost half as much again as the launch, so a failure shows only when a wait
/// reports it. Waits are numbered, and work counts as failed if any wait that could have seen it did.
/// On a queue that the application also uses, a failed event of its own can cancel work without any wait
/// saying so; launches there do get events.
class Timeline {
 public:
  /// The waits that could report a piece of work: those after `ended`, up to `started + 1`.
  struct Window {
    std::uint64_t ended = 0;
    std::uint64_t started = 0;
  };

  /// What the driver said.
  struct Failure {
    std::string message;
    int code = 0;
  };

  explicit Timeline(CLQueue queue) : queue_(std::move(queue)) {}

  /// Call before queueing work, and pass the result to `after_queueing`.
  [[nodiscard]] std::uint64_t before_queueing() const { return ended_; }
  [[nodiscard]] Window after_queueing(std::uint64_t before) const { return {before, started_}; }

  /// From now on the application may put its own commands on the queue.
  void share_queue() { is_shared_ = true; }
  [[nodiscard]] bool needs_events() const { return is_shared_; }
  void watch(CLEvent event);

  /// Blocks until all queued work has ended.
  std::optional<Failure> wait();
  [[nodiscard]] std::optional<Failure> failure_of(const Window& work) const;

 private:
  CLQueue queue_;
  std::atomic<bool> is_shared_ = false;
  /// Waits take turns, so that a failure that the driver reports once is on record before the next one ends.
  std::mutex wait_mutex_;
  std::atomic<std::uint64_t> started_ = 0;
  std::atomic<std::uint64_t> ended_ = 0;
  std::atomic<bool> has_failures_ = false;
  mutable std::mutex mutex_;
  std::map<std::uint64_t, Failure> failures_;
  std::deque<CLEvent> events_;
};

}  // namespace clkit::runtime
