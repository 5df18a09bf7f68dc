#pragma once

#include <clkit/cl/native.hpp>

#include <memory>

namespace clkit {

namespace detail {
struct Access;
class Cell;
}  // namespace detail

/// What all OpenCL objects in clkit have in common. A handle is a cheap value, and its copies share one
/// object, which lives until the last of them goes or one is released. Any thread may use or release it.
///
/// Each kind of handle also has `native()`, which lends the C handle without retaining it, and a static
/// `adopt()`, which retains a C handle and leaves the caller's own reference alone.
class CLHandle {
 public:
  /// Ends this handle and its copies: using them throws ReleasedError. Objects that were made from it, and
  /// work that is already queued, keep what they need. May be repeated.
  void release() const noexcept;

  /// Whether the handle was released, moved from or default-constructed.
  [[nodiscard]] bool is_released() const noexcept;

 private:
  friend detail::Access;
  friend class KernelArg;
  std::shared_ptr<detail::Cell> cell_;
};

namespace detail {
/// Keeps `companion`, in place of an earlier one, until `handle` and its copies are gone or released.
void keep_with(const CLHandle& handle, std::shared_ptr<void> companion) noexcept;
}  // namespace detail

}  // namespace clkit
