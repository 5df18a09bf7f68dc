#include "runtime/storage.hpp"

#include <clkit/error.hpp>

#include <algorithm>

namespace clkit::runtime {
namespace {

/// Up to this size, a copy on the host costs less than a wait for the queue might.
constexpr std::size_t host_copy_limit = std::size_t{1} << 20U;

}  // namespace

void in_pieces(std::size_t bytes, const PieceFunction& function) {
  std::vector<std::byte> piece(std::min(bytes, std::size_t{8} << 20U));
  for (std::size_t offset = 0; offset < bytes; offset += piece.size())
    function(offset, std::span{piece}.first(std::min(piece.size(), bytes - offset)));
}

Storage::Storage(DevicePtr device, std::string_view call, std::size_t bytes)
    : device_(std::move(device)), block_(device_->pool->take(call, bytes)) {}

Storage::Storage(DevicePtr device, CLBuffer<std::byte> buffer, std::size_t offset)
    : device_(std::move(device)), block_{std::move(buffer)}, offset_(offset), is_shared_(true) {}

Storage::~Storage() {
  if (!is_shared_) device_->pool->give_back(std::move(block_));
}

StoragePtr Storage::upload(const DevicePtr& device, std::string_view call, std::span<const std::byte> bytes) {
  auto storage = std::make_shared<Storage>(device, call, bytes.size());
  if (!bytes.empty()) storage->write(call, 0, bytes);
  return storage;
}

StoragePtr Storage::upload(const DevicePtr& device, std::string_view call, std::size_t bytes,
                           const PieceFunction& fill) {
  auto storage = std::make_shared<Storage>(device, call, bytes);
  in_pieces(bytes, [&](std::size_t offset, std::span<std::byte> piece) {
    fill(offset, piece);
    storage->write(call, offset, piece);
  });
  return storage;
}

void Storage::write(std::string_view call, std::size_t first, std::span<const std::byte> bytes) {
  // A copy on the host adds to the backlog like one command for each of these.
  constexpr std::size_t bytes_per_command = 4096;
  Timeline& timeline = device_->timeline;
  if (bytes.size() <= host_copy_limit) {
    const std::uint64_t before = timeline.before_queueing(1 + bytes.size() / bytes_per_command);
    CLEvent written = buffer().write_async(device_->queue, first, bytes);
    if (timeline.needs_events()) timeline.watch(std::move(written));
    provenance.window = timeline.after_queueing(before);
  } else {
    timeline.wait();
    timeline.transfer(call, bytes.size(), [&] { buffer().write(device_->queue, first, bytes); });
  }
  device_->bytes_uploaded += bytes.size();
}

StoragePtr Storage::copy(std::string_view call, std::size_t bytes) const {
  auto storage = std::make_shared<Storage>(device_, call, bytes);
  storage->copy_from(*this, 0, bytes);
  return storage;
}

StoragePtr Storage::copy_to(const DevicePtr& target, std::string_view call, std::size_t bytes) const {
  await(call);
  // A second queue must not read a buffer to which the application may be writing.
  if (bytes <= host_copy_limit || is_shared_ || target->queue.context() != device_->queue.context()) {
    return upload(target, call, bytes,
                  [&](std::size_t offset, std::span<std::byte> piece) { download(call, piece, offset); });
  }
  auto storage = std::make_shared<Storage>(target, call, bytes);
  target->timeline.wait();  // A failure of earlier work there must not count against the copy.
  storage->copy_from(*this, 0, bytes);
  storage->await(call);  // This block may be used again at once, and on its own queue.
  return storage;
}

void Storage::copy_from(const Storage& source, std::size_t first, std::size_t bytes) {
  if (bytes == 0) return;
  Timeline& timeline = device_->timeline;
  const std::uint64_t before = timeline.before_queueing();
  provenance.inherit(source);
  CLEvent copied = source.view(bytes).copy_to(device_->queue, buffer().slice(first, bytes));
  if (timeline.needs_events()) timeline.watch(std::move(copied));
  provenance.window = timeline.after_queueing(before);
}

CLBuffer<std::byte> Storage::view(std::size_t bytes) const {
  return bytes == 0 ? device_->queue.context().create_buffer<std::byte>(Usage::input_output, 0)
                    : buffer().slice(offset_, bytes);
}

void Storage::download(std::string_view call, std::span<std::byte> to, std::size_t first) const {
  await(call);
  if (to.empty()) return;
  device_->timeline.transfer(call, to.size(),
                             [&] { buffer().read_into(device_->queue, offset_ + first, to); });
  device_->bytes_downloaded += to.size();
}

void Storage::await(std::string_view call) const {
  device_->timeline.wait();
  throw_if_spoiled(call);
  // The failure may be that of the application's own command on this memory.
  if (is_shared_) device_->timeline.throw_unreported(call);
}

void Storage::throw_if_spoiled(std::string_view call) const {
  for (const std::shared_ptr<Verdict>& verdict : provenance.verdicts) {
    if (const std::exception_ptr failure = verdict->failure()) std::rethrow_exception(failure);
  }
  const std::exception_ptr failure = known_failure();
  if (!failure) return;
  try {
    std::rethrow_exception(failure);
  } catch (const CLError& error) {
    device_->timeline.mark_reported();
    throw CLError(detail::text("{}: {}", call, error.what()), error.code());
  }
}

std::exception_ptr Storage::known_failure() const {
  if (provenance.inherited || !provenance.window) return provenance.inherited;
  const std::optional<Timeline::Failure> failure = device_->timeline.failure_of(*provenance.window);
  if (!failure) return nullptr;
  const std::string work = provenance.program ? "kernel " + provenance.program->label : "a transfer";
  const std::string message = detail::text(
      "the tensor has no values, because {} or work queued with it failed: {}", work, failure->message);
  return std::make_exception_ptr(CLError(message, failure->code));
}

CLBuffer<std::byte> Storage::share(std::size_t bytes) {
  CLBuffer<std::byte> shared = view(bytes);
  if (!is_shared_.exchange(true)) device_->pool->forget(block_.bytes);
  return shared;
}

}  // namespace clkit::runtime
