#pragma once

#include <clkit/tensor/tree.hpp>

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

  /// Hands a tensor, or each tensor in a tree or container, to the enclosing scope if there is one.
  /// Returns its argument. Throws Error on another thread than the scope's.
  template <Tree T>
  T keep(T tensors) {
    for (const Tensor& tensor : tree_leaves(tensors)) keep_one(tensor);
    return tensors;
  }

 private:
  friend detail::TensorAccess;
  struct State;

  void keep_one(const Tensor& tensor);

  std::unique_ptr<State> state_;
};

}  // namespace clkit
