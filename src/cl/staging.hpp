#pragma once

#include <cstddef>
#include <mutex>

#include "cl/opencl.hpp"

namespace clkit::detail {

class Command;
struct Place;

/// Large transfers between ordinary memory and a discrete device. A driver copies such memory through pinned
/// memory on one thread, which is slower than the bus; this does the same on several.
class Staging {
 public:
  Staging() = default;
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Each does the transfer and waits for it, or returns false if the driver's own path is the better one.
  bool try_upload(const Command& command, const Place& place, const std::byte* from);
  bool try_download(const Command& command, const Place& place, std::byte* to);

 private:
  template <class Work>
  bool try_transfer(const Command& command, const Place& place, const std::byte* host, Work work);
  bool reserve(const Command& command);

  std::mutex mutex_;
  cl::CommandQueue mapping_queue_;
  cl::Buffer buffer_;
  std::byte* pinned_ = nullptr;
};

}  // namespace clkit::detail
