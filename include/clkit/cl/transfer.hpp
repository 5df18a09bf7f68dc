#pragma once

#include <clkit/cl/element.hpp>
#include <clkit/cl/memory.hpp>
#include <clkit/cl/queue.hpp>
#include <clkit/cl/region.hpp>

#include <bit>
#include <span>
#include <utility>
#include <variant>
#include <vector>

namespace clkit {

/// A transfer in flight on host memory that it borrows. Dropping it waits, so the memory cannot go first; a
/// failure found then is thrown by the queue's next wait.
class [[nodiscard]] PendingTransfer {
 public:
  /// Transfers are moved, not copied.
  PendingTransfer(PendingTransfer&&) noexcept = default;
  /// Waits for this transfer, then takes over the other.
  PendingTransfer& operator=(PendingTransfer&&) noexcept = default;

  /// The transfer's event, for wait lists.
  [[nodiscard]] CLEvent event() const;

  /// Blocks until the host memory is the caller's again, with values in the host's byte order.
  void wait();

 private:
  friend detail::Access;
  explicit PendingTransfer(CLHandle state) : state_(std::move(state)) {}
  CLHandle state_;
};

/// A read in flight into a vector that it owns. Dropping it does not wait.
template <class T>
class [[nodiscard]] PendingRead {
 public:
  /// Pairs a transfer with the vector that it fills.
  PendingRead(PendingTransfer transfer, std::shared_ptr<std::vector<T>> values)
      : transfer_(std::move(transfer)), values_(std::move(values)) {}

  /// The read's event, for wait lists.
  [[nodiscard]] CLEvent event() const { return transfer_.event(); }

  /// Waits, and hands over the values. After that, any use throws ReleasedError.
  [[nodiscard]] std::vector<T> get() {
    transfer_.wait();
    const PendingTransfer spent = std::move(transfer_);
    return std::move(*values_);
  }

 private:
  PendingTransfer transfer_;
  std::shared_ptr<std::vector<T>> values_;
};

namespace detail {

struct Whole {};

struct Range {
  std::size_t offset, count;
};

/// The part of a buffer or an image that a call names.
using Part = std::variant<Whole, Range, Rect, Region>;

/// One call on a part of a buffer or an image. All typed members forward to these, which check the request
/// and convert the byte order.
struct Request {
  const char* call;
  const CLMemory& memory;
  const CLQueue& queue;
  Part part;
  WaitList after;

  /// The number of values of this type in the part.
  [[nodiscard]] std::size_t count(ElementType type) const;

  void read(std::span<std::byte> to, ElementType type) const;
  void write(std::span<const std::byte> from, ElementType type,
             std::endian order = std::endian::native) const;

  /// `owner` is kept until the transfer ends. Without one, the host memory is borrowed.
  PendingTransfer start_read(std::span<std::byte> to, ElementType type,
                             std::shared_ptr<const void> owner = {}) const;
  PendingTransfer start_write(std::span<const std::byte> from, ElementType type,
                              std::shared_ptr<const void> owner = {}) const;

  CLEvent fill(std::span<const std::byte> element) const;
  CLEvent copy_to(const CLMemory& destination, const Part& destination_part) const;
  void copy_through_host(const CLMemory& destination, const CLQueue& destination_queue) const;

  template <class T>
  [[nodiscard]] std::vector<T> read_vector() const {
    std::vector<T> values(count(element_type<T>));
    read(std::as_writable_bytes(std::span{values}), element_type<T>);
    return values;
  }

  template <class T>
  PendingRead<T> start_read_vector() const {
    const auto values = std::make_shared<std::vector<T>>(count(element_type<T>));
    return {start_read(std::as_writable_bytes(std::span{*values}), element_type<T>, values), values};
  }

  template <class T>
  CLEvent start_write_vector(std::vector<T> values) const {
    const auto owned = std::make_shared<const std::vector<T>>(std::move(values));
    return start_write(std::as_bytes(std::span{*owned}), element_type<T>, owned).event();
  }
};

/// The element type of a contiguous range.
template <class R>
using ValueOf = typename decltype(std::span{std::declval<R&>()})::value_type;

}  // namespace detail
}  // namespace clkit
