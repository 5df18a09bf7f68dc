#pragma once

#include <clkit/tensor/operand.hpp>
#include <clkit/tensor/scope.hpp>

#include <variant>

#include "support/spin_lock.hpp"
#include "tensor/expression.hpp"

namespace clkit::detail {

/// What the aliases of a Tensor share.
class TensorState {
 public:
  using Pending = std::shared_ptr<Expression>;

  /// A node of a trace, which stands for values that do not exist yet.
  struct Traced {
    std::uint64_t trace;
    graph::NodeId node;
  };

  /// Who ended the handle.
  enum class Closed : std::uint8_t { by_call, by_scope };

  /// The exception is that of a launch at the end of a statement, which could not be thrown there.
  using Content = std::variant<runtime::StoragePtr, Pending, Traced, std::exception_ptr, Closed>;

  TensorState(runtime::DevicePtr on, graph::Type of, Content&& content)
      : device(std::move(on)), type(std::move(of)), content_(std::move(content)) {}

  const runtime::DevicePtr device;
  const graph::Type type;
  /// The scope that will close it, if any.
  std::atomic<const Scope*> owner = nullptr;

  /// A snapshot. Throws if the tensor is closed or has failed.
  [[nodiscard]] Content content(std::string_view call) const;
  /// Throws ReleasedError if the tensor is closed.
  void check_open(std::string_view call) const {
    if (is_closed_) static_cast<void>(content(call));
  }
  [[nodiscard]] bool is_closed() const { return is_closed_; }
  /// True if it has yet to be launched, even while an op has borrowed its expression.
  [[nodiscard]] bool is_pending() const;
  /// Its expression, or null if it has none.
  [[nodiscard]] Pending pending() const { return held<Pending>(); }
  /// Its values, or null if it has none yet.
  [[nodiscard]] runtime::StoragePtr stored() const { return held<runtime::StoragePtr>(); }

  /// The values, after launching them if they are pending. Throws CaptureError if the tensor is traced.
  runtime::StoragePtr storage(std::string_view call);
  /// Launches what `pending()` gave, and keeps the result in its place. The reference is into `expression`.
  const runtime::StoragePtr& launch(const Pending& expression);
  /// Takes the expression out of a tensor that is about to go, unless it has none or it is being launched.
  Pending take_pending();
  /// Changes the content, unless the tensor is closed by now.
  void replace(Content content);

 private:
  /// The content if it is a `T`, or else null.
  template <class T>
  [[nodiscard]] T held() const {
    const std::scoped_lock lock{mutex_};
    const T* const pointer = std::get_if<T>(&content_);
    return pointer ? *pointer : nullptr;
  }

  mutable SpinLock mutex_;
  Content content_;
  std::atomic<bool> is_closed_ = false;
};

using StatePtr = std::shared_ptr<TensorState>;

/// The library's way into the private parts of the public classes.
struct TensorAccess {
  /// A new handle. The calling thread's scope will close it, and its `synchronize` will launch it.
  static Tensor make(const runtime::DevicePtr& device, const graph::Type& type,
                     TensorState::Content&& content);

  /// True if a pending tensor is where `make` would put a new one, so that a result may take its handle.
  static bool is_as_new(const Tensor& tensor);

  /// The state of an open tensor. Throws ReleasedError in the name of `call`.
  static const StatePtr& open(const Tensor& tensor, std::string_view call);
  static const StatePtr& state(const Tensor& tensor) { return tensor.state_; }

  static const runtime::DevicePtr& state(const Device& device) { return device.state_; }
  static Device device(runtime::DevicePtr state) { return Device{std::move(state)}; }

  /// The operand's tensor, or null for a number.
  static const Tensor* tensor(const Operand& operand) { return operand.tensor_; }
  static const Scalar& number(const Operand& operand) { return operand.number_; }
  /// The operand's tensor if it is a temporary with no alias, or else null.
  static Tensor* sole_temporary(const Operand& operand) {
    return operand.temporary_ && operand.temporary_->state_.use_count() == 1 ? operand.temporary_ : nullptr;
  }
  static void launch_with_end_of(const Operand& operand, const Tensor& result) {
    operand.result_ = result.state_;
  }

  /// Puts a new tensor in the calling thread's innermost scope.
  static void enrol_in_scope(const StatePtr& state);
  static const Scope* current_scope();
};

/// Finds the one device that a call's tensors are on.
class CommonDevice {
 public:
  explicit CommonDevice(std::string_view call, const Device* given = nullptr)
      : call_(call), device_(given ? &TensorAccess::state(*given) : nullptr) {}

  /// Throws if the tensor is closed, or on another device than those before. It must outlive this object.
  void include(const Tensor& tensor);
  /// The device, or the default one if there was no tensor.
  [[nodiscard]] const runtime::DevicePtr& get() {
    return device_ ? *device_ : (default_ = TensorAccess::state(default_device()));
  }

 private:
  std::string_view call_;
  const runtime::DevicePtr* device_;
  runtime::DevicePtr default_;
};

/// Launches the tensors on `device` that the calling thread has left pending, or only those that read
/// `input`.
void launch_pending(const runtime::DeviceState& device, const runtime::Storage* input = nullptr);

}  // namespace clkit::detail
