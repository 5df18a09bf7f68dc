#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace clkit::detail {

struct Allocation;

using Size3 = std::array<std::size_t, 3>;

/// What a command or a mapping does to memory.
enum class Touch { read, write };

/// The mappings that are open in one context, and the specification's rules for them. Those rules cover a
/// whole allocation, not only the part that is mapped.
class OpenMappings {
 public:
  struct Entry {
    const Allocation* allocation;
    Size3 origin, extent;
    Touch touch;
    /// Set once the driver has mapped its own host memory.
    std::span<const std::byte> pinned;
  };

  /// Throws if the entry overlaps another, and one of them writes.
  void open(std::string_view call, const Entry& entry);
  void set_pinned(Entry& entry, std::span<const std::byte> pinned);
  void close(const Entry& entry) noexcept;

  /// Throws if an open mapping forbids a command.
  void admit(std::string_view call, const Allocation& allocation, Touch touch) const {
    if (count_ > 0) check_command(call, allocation, touch);
  }

  /// Whether `address` lies in a mapping of the driver's host memory.
  bool is_pinned(const std::byte* address) const;

 private:
  void check_command(std::string_view call, const Allocation& allocation, Touch touch) const;

  mutable std::mutex mutex_;
  std::vector<const Entry*> entries_;
  std::atomic<std::size_t> count_ = 0;
};

}  // namespace clkit::detail
