#include "cl/byte_order.hpp"
#include "cl/place.hpp"

namespace clkit {
namespace detail {
namespace {

// A checked request to move values between the host and a place.
struct HostTransfer {
  HostTransfer(const Request& request, std::size_t host_bytes, ElementType type, Touch touch,
               std::endian host_order = std::endian::native)
      : place(request, type),
        command(request.call, request.queue, request.after),
        swap(request.call, place.memory->element, host_order, *command.queue->device) {
    if (host_bytes != place.bytes) {
      throw RangeError{text("{}: {} values are needed, but the host range has {}", request.call,
                            place.bytes / type.size, host_bytes / type.size)};
    }
    place.memory->allocation->admit(request.call, *command.queue, touch);
  }

  Place place;
  Command command;
  ByteSwap swap;
};

class TransferState {
 public:
  static constexpr std::string_view noun = "transfer";

  // `arriving` is what a read fills. An `owner` is handed to the queue, so that nothing has to wait for it.
  TransferState(HostTransfer transfer, cl::Event started, std::span<std::byte> arriving,
                std::shared_ptr<const void> owner)
      : transfer_(std::move(transfer)),
        event_(std::move(started)),
        arriving_(arriving),
        is_borrowing_(!owner) {
    if (owner) queue().keep_until(event_, std::move(owner));
    // An error here would show again at the wait.
    queue().queue.flush();
  }

  TransferState(const TransferState&) = delete;
  TransferState& operator=(const TransferState&) = delete;

  ~TransferState() {
    if (is_borrowing_) queue().run_deferring_errors([&] { finish(); });
  }

  CLEvent event() const { return transfer_.command.publish(event_); }

  void wait() {
    finish();
    queue().after_wait();
  }

 private:
  QueueState& queue() const { return *transfer_.command.queue; }

  void finish() {
    is_borrowing_ = false;
    await(event_, transfer_.command.call);
    transfer_.swap.apply(std::exchange(arriving_, {}));
  }

  HostTransfer transfer_;
  cl::Event event_;
  std::span<std::byte> arriving_;
  bool is_borrowing_;
};

}  // namespace

std::size_t Request::count(ElementType type) const { return Place{*this, type}.bytes / type.size; }

void Request::read(std::span<std::byte> to, ElementType type) const {
  const auto [place, command, swap] = HostTransfer{*this, to.size(), type, Touch::read};
  place.read(command, to.data());
  swap.apply(to);
  command.queue->after_wait();
}

void Request::write(std::span<const std::byte> from, ElementType type, std::endian order) const {
  const auto [place, command, swap] = HostTransfer{*this, from.size(), type, Touch::write, order};
  place.write(command, swap.is_needed() ? swap.applied_to_copy(from).data() : from.data());
  command.queue->after_wait();
}

PendingTransfer Request::start_read(std::span<std::byte> to, ElementType type,
                                    std::shared_ptr<const void> owner) const {
  HostTransfer transfer{*this, to.size(), type, Touch::read};
  cl::Event event = transfer.place.start_read(transfer.command, to.data());
  return Access::guard<PendingTransfer>(
      std::make_shared<TransferState>(std::move(transfer), std::move(event), to, std::move(owner)));
}

PendingTransfer Request::start_write(std::span<const std::byte> from, ElementType type,
                                     std::shared_ptr<const void> owner) const {
  HostTransfer transfer{*this, from.size(), type, Touch::write};
  if (transfer.swap.is_needed()) {
    const auto swapped = std::make_shared<std::vector<std::byte>>(transfer.swap.applied_to_copy(from));
    from = *swapped;
    owner = swapped;
  }
  cl::Event event = transfer.place.start_write(transfer.command, from.data());
  return Access::guard<PendingTransfer>(std::make_shared<TransferState>(
      std::move(transfer), std::move(event), std::span<std::byte>{}, std::move(owner)));
}

}  // namespace detail

using namespace detail;

CLEvent PendingTransfer::event() const {
  return Access::pin<TransferState>(state_, "PendingTransfer::event")->event();
}

void PendingTransfer::wait() { Access::pin<TransferState>(state_, "PendingTransfer::wait")->wait(); }

}  // namespace clkit
