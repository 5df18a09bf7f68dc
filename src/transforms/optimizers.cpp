#include <clkit/error.hpp>
#include <clkit/tensor/optimizers.hpp>

#include <cmath>

#include "graph/calls.hpp"
#include "graph/elementwise.hpp"
#include "tensor/apply.hpp"

namespace clkit {
namespace {

using graph::Var;
using graph::Vars;

/// One parameter's part of a step, in at least float32.
struct ParameterStep {
  Var parameter, gradient;
  Vars moments;
  /// The number of this step, from 1, and the learning rate.
  Var count, rate;
};

/// Applies `rule`, which updates the moments and returns the direction of descent, to each parameter.
std::vector<Tensor> update_each(std::string_view call, std::vector<Tensor> leaves, std::size_t moment_count,
                                double rate, const std::optional<Tensor>& rate_factor,
                                const std::function<Var(ParameterStep&)>& rule) {
  const std::size_t count = (leaves.size() - 1) / (2 + moment_count);
  if (rate_factor) leaves.push_back(*rate_factor);
  return detail::apply_many(call, leaves, nullptr, [&](graph::Graph& graph, const Vars& vars) {
    graph::Parts parts{vars};
    Vars parameters = parts.take(count);
    const Vars gradients = parts.take(count);
    const Vars steps{parts.take(1)[0] + 1};
    Vars moments = parts.take(count * moment_count);
    if (rate_factor && vars.back().rank() != 0)
      graph.fail<ShapeError>("the rate factor is {}, not 0-d", vars.back().describe());

    for (std::size_t i = 0; i < count; ++i) {
      if (!is_floating(parameters[i].dtype()))
        graph.fail<TypeError>("parameter {} is {}, not floating point", i, parameters[i].describe());
      const auto check_shape = [&](std::string_view what, Var x) {
        if (x.shape() != parameters[i].shape())
          graph.fail<ShapeError>("parameter {} is {}, and its {} {}", i, parameters[i].describe(), what,
                                 x.describe());
      };
      check_shape("gradient", gradients[i]);
      for (std::size_t m = 0; m < moment_count; ++m) check_shape("state", moments[m * count + i]);
      const DType wide = widened(parameters[i]).dtype();
      ParameterStep step{cast(parameters[i], wide),
                         cast(gradients[i], wide),
                         {},
                         cast(steps[0], wide),
                         cast(scalar(graph, rate), wide)};
      if (rate_factor) step.rate = step.rate * cast(vars.back(), wide);
      for (std::size_t m = 0; m < moment_count; ++m) step.moments.push_back(moments[m * count + i]);
      parameters[i] = cast(step.parameter - step.rate * rule(step), parameters[i].dtype());
      for (std::size_t m = 0; m < moment_count; ++m) moments[m * count + i] = step.moments[m];
    }
    return graph::joined({parameters, steps, moments});
  });
}

}  // namespace

std::vector<Tensor> detail::optimizer_zeros(const std::vector<Tensor>& parameters, std::size_t moments) {
  std::vector<Tensor> leaves{
      zeros({}, DType::int32, parameters.empty() ? default_device() : parameters[0].device())};
  for (std::size_t m = 0; m < moments; ++m) {
    for (const Tensor& parameter : parameters) {
      leaves.push_back(
          zeros(parameter.shape(), result_type(parameter.dtype(), DType::float32), parameter.device()));
    }
  }
  return leaves;
}

std::vector<Tensor> Sgd::update(std::vector<Tensor> leaves, const std::optional<Tensor>& rate_factor) const {
  return update_each("Sgd::step", std::move(leaves), 1, rate, rate_factor, [&](ParameterStep& step) {
    if (momentum == 0) return step.gradient;  // the velocity passes through untouched
    return step.moments[0] = scalar(step.rate.graph(), momentum) * step.moments[0] + step.gradient;
  });
}

std::vector<Tensor> Adam::update(std::vector<Tensor> leaves, const std::optional<Tensor>& rate_factor) const {
  const auto is_decay = [](double beta) { return beta >= 0 && beta < 1; };
  if (!is_decay(beta1) || !is_decay(beta2))
    throw RangeError(detail::text("Adam::step: the decays {} and {} must lie in [0, 1)", beta1, beta2));
  return update_each("Adam::step", std::move(leaves), 2, rate, rate_factor, [&](ParameterStep& step) {
    const auto number = [&](double value) { return scalar(step.rate.graph(), value); };
    // Updates a running average, and takes out its bias towards the initial zeros. 1 - beta^count would
    // cancel.
    const auto unbiased = [&](Var& moment, double beta, Var sample) {
      moment = number(beta) * moment + number(1 - beta) * sample;
      return moment * (-1 / elementwise(graph::Op::expm1, step.count * number(std::log(beta))));
    };
    const Var mean = unbiased(step.moments[0], beta1, step.gradient);
    const Var direction =
        mean / (sqrt(unbiased(step.moments[1], beta2, step.gradient * step.gradient)) + number(epsilon));
    return weight_decay == 0 ? direction : direction + number(weight_decay) * step.parameter;
  });
}

}  // namespace clkit
