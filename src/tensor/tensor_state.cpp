#include "tensor/tensor_state.hpp"

#include <clkit/error.hpp>

#include "tensor/weak_list.hpp"

namespace clkit::detail {
namespace {

/// Null once the thread has destroyed the list. Destructors of the application's statics and thread_local
/// objects may run after that.
WeakList<TensorState>* pending_on_this_thread() {
  thread_local bool has_ended = false;
  struct List {
    WeakList<TensorState> tensors{[](const TensorState& state) { return state.is_pending(); }};
    ~List() { has_ended = true; }
  };
  if (has_ended) return nullptr;
  thread_local List list;
  return &list.tensors;
}

}  // namespace

TensorState::Content TensorState::content(std::string_view call) const {
  std::unique_lock lock{mutex_};
  Content now = content_;
  lock.unlock();
  if (const auto* failure = std::get_if<std::exception_ptr>(&now)) std::rethrow_exception(*failure);
  if (const auto* closed = std::get_if<Closed>(&now)) {
    const std::string_view how = *closed == Closed::by_call
                                     ? ""
                                     : " by the Scope in which it was made; Scope::keep() lets a tensor out";
    throw ReleasedError(text("{}: the tensor {} was closed{}", call, to_string(type), how));
  }
  return now;
}

bool TensorState::is_pending() const {
  const std::scoped_lock lock{mutex_};
  return std::holds_alternative<Pending>(content_);
}

runtime::StoragePtr TensorState::storage(std::string_view call) {
  Content now = content(call);
  if (auto* stored = std::get_if<runtime::StoragePtr>(&now)) return std::move(*stored);
  if (const auto* expression = std::get_if<Pending>(&now)) return launch(*expression);
  throw CaptureError(
      text("{}: {} stands for a value inside a traced function (jit, grad, vmap or a loop body), and has "
           "escaped it; return it from that function instead",
           call, to_string(type)));
}

const runtime::StoragePtr& TensorState::launch(const Pending& expression) {
  // No lock is held here: a memory-pressure callback may close any tensor.
  const runtime::StoragePtr& result = expression->launch(device);
  const std::scoped_lock lock{mutex_};
  if (std::holds_alternative<Pending>(content_)) content_ = result;
  return result;
}

TensorState::Pending TensorState::take_pending() {
  const std::scoped_lock lock{mutex_};
  auto* expression = std::get_if<Pending>(&content_);
  return expression && expression->use_count() == 1 ? std::move(*expression) : nullptr;
}

void TensorState::replace(Content content) {
  // The old content goes after the lock does.
  const std::scoped_lock lock{mutex_};
  if (is_closed_) return;
  if (std::holds_alternative<Closed>(content)) is_closed_ = true;
  content_.swap(content);
}

Tensor TensorAccess::make(const runtime::DevicePtr& device, const graph::Type& type,
                          TensorState::Content&& content) {
  const bool is_pending = std::holds_alternative<TensorState::Pending>(content);
  Tensor tensor;
  tensor.state_ = std::make_shared<TensorState>(device, type, std::move(content));
  enrol_in_scope(tensor.state_);
  if (auto* const pending = is_pending ? pending_on_this_thread() : nullptr) pending->add(tensor.state_);
  return tensor;
}

bool TensorAccess::is_as_new(const Tensor& tensor) {
  auto* const pending = pending_on_this_thread();
  return tensor.state_->owner == current_scope() && pending != nullptr && pending->ends_with(tensor.state_);
}

const StatePtr& TensorAccess::open(const Tensor& tensor, std::string_view call) {
  if (!tensor.state_) [[unlikely]]
    throw ReleasedError(text("{}: the tensor is empty: it was moved from, or never assigned", call));
  tensor.state_->check_open(call);
  return tensor.state_;
}

void CommonDevice::include(const Tensor& tensor) {
  const runtime::DevicePtr& own = TensorAccess::open(tensor, call_)->device;
  if (device_ && *device_ != own) {
    throw Error(text(
        "{}: the operands are on {} and on {}, which are different queues; move one with to(), or create "
        "it beside the other, as in zeros(shape, x.device())",
        call_, (*device_)->describe(), own->describe()));
  }
  device_ = &own;
}

void launch_pending(const runtime::DeviceState& device, const runtime::Storage* input) {
  auto* const pending = pending_on_this_thread();
  if (!pending) return;
  for (const std::weak_ptr<TensorState>& weak : pending->snapshot()) {
    const StatePtr state = weak.lock();
    if (!state || state->device.get() != &device) continue;
    const TensorState::Pending expression = state->pending();
    if (expression && (!input || expression->reads(*input))) state->launch(expression);
  }
}

}  // namespace clkit::detail

void clkit::Operand::launch_result() const noexcept {
  const detail::StatePtr state = result_.lock();
  const detail::TensorState::Pending expression = state ? state->pending() : nullptr;
  if (!expression) return;
  try {
    state->launch(expression);
  } catch (...) {
    // Any other expression can try again when it is needed, and throw then.
    if (expression->reads_shared_memory()) state->replace(std::current_exception());
  }
}
