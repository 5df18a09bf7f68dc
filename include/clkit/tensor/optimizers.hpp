#pragma once

#include <clkit/tensor/creation.hpp>
#include <clkit/tensor/tree.hpp>

/// \file
/// Optimisers as pure functions: all their state is in a tree, so a whole training step can be one jit()
/// plan. Their settings are host values, which jit() freezes; pass a rate that changes to `step`.

namespace clkit {

/// What an optimiser carries from one step to the next, for parameters of the tree type `P`.
template <Tree P, std::size_t Moments>
struct OptimizerState {
  /// The steps taken, as a 0-d int32.
  Tensor steps;
  /// Running averages, each a tree like the parameters. They are float32 for 16-bit parameters.
  std::array<P, Moments> moments;

  /// Makes it a tree.
  auto members() { return std::tie(steps, moments); }
};

namespace detail {

/// A zero step count, and `moments` zeros for each parameter.
std::vector<Tensor> optimizer_zeros(const std::vector<Tensor>& parameters, std::size_t moments);

template <std::size_t Moments, class P>
OptimizerState<P, Moments> initial_state(const P& parameters) {
  OptimizerState<P, Moments> state;
  state.moments.fill(parameters);
  return tree_unflatten(state, optimizer_zeros(tree_leaves(parameters), Moments));
}

/// `update` takes the leaves of the parameters, the gradients and the state, and returns the new ones of the
/// first and last.
template <class P, class State, class Update>
std::pair<P, State> optimizer_step(std::string_view call, const P& parameters, const P& gradients,
                                   const State& state, const Update& update) {
  const Flat flat = flatten(parameters);
  check_same_structure(call, flat, flatten(gradients));
  for (const P& moment : state.moments) check_same_structure(call, flat, flatten(moment));
  return tree_unflatten(std::pair{parameters, state},
                        update(tree_leaves(std::tie(parameters, gradients, state))));
}

}  // namespace detail

/// Stochastic gradient descent: `velocity = momentum * velocity + gradient; parameter -= rate * velocity`.
struct Sgd {
  /// The learning rate.
  double rate = 0.01;
  /// The share of the last velocity that is kept.
  double momentum = 0;

  /// The state for parameters of type `P`.
  template <class P>
  using State = OptimizerState<P, 1>;

  /// The state before the first step.
  template <Tree P>
  [[nodiscard]] State<P> init(const P& parameters) const {
    return detail::initial_state<1>(parameters);
  }

  /// The new parameters and state. `rate_factor`, a 0-d tensor, scales the rate.
  template <Tree P>
  [[nodiscard]] std::pair<P, State<P>> step(const P& parameters, const P& gradients, const State<P>& state,
                                            const std::optional<Tensor>& rate_factor = {}) const {
    return detail::optimizer_step("Sgd::step", parameters, gradients, state,
                                  [&](auto leaves) { return update(std::move(leaves), rate_factor); });
  }

 private:
  [[nodiscard]] std::vector<Tensor> update(std::vector<Tensor> leaves,
                                           const std::optional<Tensor>& rate_factor) const;
};

/// Adam (Kingma and Ba, 2015), with the decoupled weight decay of AdamW.
struct Adam {
  /// The learning rate.
  double rate = 0.001;
  /// The decay of the gradients' mean.
  double beta1 = 0.9;
  /// The decay of their mean square.
  double beta2 = 0.999;
  /// Added to the root of the mean square.
  double epsilon = 1e-8;
  /// The share of each parameter that a step removes, times the rate.
  double weight_decay = 0;

  /// The state for parameters of type `P`.
  template <class P>
  using State = OptimizerState<P, 2>;

  /// The state before the first step.
  template <Tree P>
  [[nodiscard]] State<P> init(const P& parameters) const {
    return detail::initial_state<2>(parameters);
  }

  /// The new parameters and state. `rate_factor`, a 0-d tensor, scales the rate.
  template <Tree P>
  [[nodiscard]] std::pair<P, State<P>> step(const P& parameters, const P& gradients, const State<P>& state,
                                            const std::optional<Tensor>& rate_factor = {}) const {
    return detail::optimizer_step("Adam::step", parameters, gradients, state,
                                  [&](auto leaves) { return update(std::move(leaves), rate_factor); });
  }

 private:
  [[nodiscard]] std::vector<Tensor> update(std::vector<Tensor> leaves,
                                           const std::optional<Tensor>& rate_factor) const;
};

}  // namespace clkit
