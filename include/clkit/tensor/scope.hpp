#pragma once

#include <clkit/tensor/tensor.hpp>

namespace clkit {

/// Closes the tensors that this thread made while it was the innermost scope, when it ends, also by an
/// exception. Earlier tensors are left alone. It keeps nothing alive: tensors still go with their last alias.
class [[nodiscard]] Scope {
 public:
  /// Becomes the calling thread's innermost scope. It must end on that thread.
  Scope();
  /// Closes what was made inside and not kept.
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  /// Hands a tensor to the enclosing scope, if there is one, and returns it.
  Tensor keep(Tensor tensor) {
    keep_one(tensor);
    return tensor;
  }

  /// The same, for each tensor in a container.
  template <class Tensors>
  Tensors keep(Tensors tensors) {
    for (const Tensor& tensor : tensors) keep_one(tensor);
    return tensors;
  }

 private:
  friend detail::TensorAccess;
  struct State;

  void keep_one(const Tensor& tensor);

  std::unique_ptr<State> state_;
};

}  // namespace clkit
