#pragma once

#include <functional>

#include "runtime/device_state.hpp"
#include "runtime/provenance.hpp"

namespace clkit::runtime {

using StorageList = detail::SmallList<StoragePtr, 4>;

/// Is given host memory for the bytes of an array from `offset` on.
using PieceFunction = std::function<void(std::size_t offset, std::span<std::byte> piece)>;

/// Passes an array of `bytes` through a few MiB of host memory, in order and in whole elements.
void in_pieces(std::size_t bytes, const PieceFunction& function);

/// An array on a device. Its contents never change, unless the application shares it.
class Storage {
 public:
  /// Takes a block from the device's pool, and gives it back in the end.
  Storage(DevicePtr device, std::string_view call, std::size_t bytes);
  /// Shares the application's buffer, from `offset` bytes on.
  Storage(DevicePtr device, CLBuffer<std::byte> buffer, std::size_t offset);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  /// New storage with a copy of `bytes`, which the caller may change at once.
  static StoragePtr upload(const DevicePtr& device, std::string_view call, std::span<const std::byte> bytes);
  /// New storage of `bytes`, which `fill` supplies piece by piece.
  static StoragePtr upload(const DevicePtr& device, std::string_view call, std::size_t bytes,
                           const PieceFunction& fill);

  /// New storage from the pool, with the first `bytes` of this as they are at this point of the queue.
  [[nodiscard]] StoragePtr copy(std::string_view call, std::size_t bytes) const;
  /// The same on another device. It waits for the contents, and throws if they are wrong.
  [[nodiscard]] StoragePtr copy_to(const DevicePtr& target, std::string_view call, std::size_t bytes) const;
  /// Queues a copy of the start of `source` to the bytes from `first` on, while no one else sees this
  /// storage.
  void copy_from(const Storage& source, std::size_t first, std::size_t bytes);
  /// The same from the host, which may change `bytes` at once.
  void write(std::string_view call, std::size_t first, std::span<const std::byte> bytes);
  /// The first `bytes`.
  [[nodiscard]] CLBuffer<std::byte> view(std::size_t bytes) const;
  /// Waits for the contents, then fills `to` with the bytes from `first` on.
  void download(std::string_view call, std::span<std::byte> to, std::size_t first = 0) const;
  /// Waits for the queue, and throws if the contents are wrong.
  void await(std::string_view call) const;
  /// Throws if the contents are known by now to be wrong. It waits only for index checks.
  void throw_if_spoiled(std::string_view call) const;
  /// The failure that has spoiled the contents, if one is known by now.
  [[nodiscard]] std::exception_ptr known_failure() const;

  /// Hands the first `bytes` to the application. The block never returns to the pool.
  CLBuffer<std::byte> share(std::size_t bytes);
  [[nodiscard]] bool is_shared() const { return is_shared_; }

  [[nodiscard]] const DevicePtr& device() const { return device_; }
  [[nodiscard]] const CLBuffer<std::byte>& buffer() const { return block_.buffer; }
  [[nodiscard]] std::size_t offset() const { return offset_; }
  /// The bytes that it takes from the pool.
  [[nodiscard]] std::size_t capacity() const { return block_.bytes; }

  /// Set by whoever writes the contents, before anyone else sees the storage.
  Provenance provenance;

 private:
  DevicePtr device_;
  Block block_;
  std::size_t offset_ = 0;
  std::atomic<bool> is_shared_ = false;
};

}  // namespace clkit::runtime
