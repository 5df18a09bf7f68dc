#pragma once

#include <clkit/tensor/scalar.hpp>
#include <clkit/tensor/tensor.hpp>

namespace clkit {

/// What an op takes: a tensor or a host number. Users pass those, and never name this class.
///
/// It tells the op whether a tensor is a temporary, whose expression the op may take over. And it lives to
/// the end of the caller's statement, where it launches a result that must not wait: one that reads memory
/// shared with the application, or that would keep far more memory alive than it needs itself.
class Operand {
 public:
  /// A tensor that the caller keeps.
  Operand(const Tensor& tensor) noexcept : tensor_(&tensor) {}

  /// A temporary, or a tensor that the caller gives up if the op succeeds.
  Operand(Tensor&& tensor) noexcept : tensor_(&tensor), temporary_(&tensor) {}

  /// A weakly typed number.
  Operand(const Scalar& number) noexcept : number_(number) {}

  /// A weakly typed number.
  template <TensorElement T>
    requires std::is_arithmetic_v<T>
  Operand(T number) noexcept : number_(number) {}

  ~Operand() {
    if (!result_.expired()) launch_result();
  }

  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

 private:
  friend detail::TensorAccess;

  void launch_result() const noexcept;

  const Tensor* tensor_ = nullptr;
  Tensor* temporary_ = nullptr;
  Scalar number_ = false;
  mutable std::weak_ptr<detail::TensorState> result_;
};

}  // namespace clkit
