#pragma once

#include <clkit/cl/handle.hpp>

#include <atomic>
#include <memory>
#include <string_view>
#include <thread>
#include <utility>

namespace clkit::detail {

/// What the copies of one handle share: a reference to its state that any of them can drop. A call takes a
/// reference of its own first, so a release by another thread, or by a pressure callback, cannot hurt it.
class Cell {
 public:
  explicit Cell(std::shared_ptr<void> state) : state_(std::move(state)) {}
  Cell(const Cell&) = delete;
  Cell& operator=(const Cell&) = delete;
  ~Cell();

  std::shared_ptr<void> pin() const noexcept {
    lock();
    std::shared_ptr<void> state = state_;
    unlock();
    return state;
  }

  void release() noexcept;
  /// See detail::keep_with.
  void keep(std::shared_ptr<void> companion) noexcept;

 private:
  // Held for one pointer copy, several times a kernel call: a mutex would cost twice as much.
  void lock() const noexcept {
    while (busy_.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() const noexcept { busy_.clear(std::memory_order_release); }

  mutable std::atomic_flag busy_;
  std::shared_ptr<void> state_;
  std::shared_ptr<void> companion_;
};

[[noreturn]] void throw_released(std::string_view call, std::string_view noun);

/// The way between public handles and their states. A state has a `noun` for messages.
struct Access {
  template <class Handle = CLHandle>
  static Handle wrap(std::shared_ptr<void> state) {
    Handle handle;
    handle.cell_ = std::make_shared<Cell>(std::move(state));
    return handle;
  }

  /// For the move-only guards, which hold a handle rather than being one.
  template <class Guard>
  static Guard guard(std::shared_ptr<void> state) {
    return Guard{wrap(std::move(state))};
  }

  static Cell* cell(const CLHandle& handle) { return handle.cell_.get(); }

  template <class State>
  static std::shared_ptr<State> pin(const Cell* cell, std::string_view call) {
    std::shared_ptr<void> state = cell ? cell->pin() : nullptr;
    if (!state) throw_released(call, State::noun);
    return std::static_pointer_cast<State>(std::move(state));
  }

  template <class State>
  static std::shared_ptr<State> pin(const CLHandle& handle, std::string_view call) {
    return pin<State>(handle.cell_.get(), call);
  }
};

}  // namespace clkit::detail
