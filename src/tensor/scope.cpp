#include <clkit/tensor/scope.hpp>

#include "tensor/tensor_state.hpp"
#include "tensor/weak_list.hpp"

namespace clkit {
namespace {

thread_local Scope* innermost_scope = nullptr;

}  // namespace

struct Scope::State {
  Scope* outer = nullptr;
  /// The tensors that it owns, among some that it has handed on.
  detail::WeakList<detail::TensorState> tensors;

  /// Makes `scope`, or no scope, the owner of a tensor.
  static void give(const detail::StatePtr& tensor, Scope* scope) {
    tensor->owner = scope;
    if (scope)
      scope->state_->tensors.add(tensor, [](const detail::TensorState& state) { return !state.is_closed(); });
  }
};

Scope::Scope() : state_(std::make_unique<State>()) { state_->outer = std::exchange(innermost_scope, this); }

Scope::~Scope() {
  // A scope on the heap may end before those inside it.
  Scope** link = &innermost_scope;
  while (*link && *link != this) link = &(*link)->state_->outer;
  if (*link) *link = state_->outer;

  for (const detail::StatePtr& tensor : state_->tensors.alive()) {
    if (tensor->owner == this) tensor->replace(detail::TensorState::Closed::by_scope);
  }
}

void Scope::keep_one(const Tensor& tensor) {
  const detail::StatePtr& state = detail::TensorAccess::open(tensor, "Scope::keep");
  // It may come from a scope inside this one.
  for (const Scope* scope = innermost_scope; scope && scope != state_->outer; scope = scope->state_->outer) {
    if (state->owner == scope) return State::give(state, state_->outer);
  }
}

void detail::TensorAccess::enrol_in_scope(const StatePtr& state) {
  if (innermost_scope) Scope::State::give(state, innermost_scope);
}

}  // namespace clkit
