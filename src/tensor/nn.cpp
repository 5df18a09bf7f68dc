#include <clkit/tensor/nn.hpp>

#include <limits>
#include <numbers>

#include "graph/elementwise.hpp"
#include "graph/indexing.hpp"
#include "graph/reductions.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"

namespace clkit {
namespace {

using detail::apply;
using graph::Op;
using graph::Var;

/// An op whose `formula` works in float32 or wider.
template <class F>
Tensor apply_wide(std::string_view call, const F& formula, const Operand& x) {
  return apply(call, [&](Var a) { return cast(formula(wide_float(a)), floating_dtype(a)); }, x);
}

Var logistic(Var x) {
  // The exponent is never positive. `abs` would lose the derivative at 0.
  const Var is_negative = x < 0;
  const Var small = exp(where(is_negative, x, -x));
  return where(is_negative, small, 1) / (1 + small);
}

Var gaussian_unit(Var x, Gelu form) {
  // Beyond this the probability is exactly 0 or 1, and a cube or an infinity would make NaN of it.
  constexpr double far = 40;
  const Var floored = where(x < -far, -far, x);
  if (form == Gelu::exact) return floored * (0.5 + 0.5 * elementwise(Op::erf, x * (std::numbers::sqrt2 / 2)));
  const Var near = where(x > far, far, floored);
  constexpr double slope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return floored * logistic(near * (slope + slope * 0.044715 * (near * near)));
}

/// What to take off `x` so that `exp` cannot overflow. It cancels in every use, so it needs no derivative.
Var peak(Var x, const Axes& axes) {
  return reduce(reduced_count(x, axes) == 0 ? Op::sum : Op::max, stop_gradient(x), axes, keepdims);
}

Var standardised(Var x, const LayerNormOptions& options) {
  const Var deviation = x - wide_mean(x, options.axes, keepdims);
  const Var variance = wide_mean(deviation * deviation, options.axes, keepdims);
  return deviation * rsqrt(variance + scalar(x.graph(), options.epsilon));
}

}  // namespace

Tensor relu(const Operand& x) {
  return apply("relu", [](Var a) { return where(a <= false, false, a); }, x);
}

Tensor sigmoid(const Operand& x) { return apply_wide("sigmoid", logistic, x); }

Tensor gelu(const Operand& x, Gelu form) {
  return apply_wide("gelu", [=](Var a) { return gaussian_unit(a, form); }, x);
}

Tensor softmax(const Operand& x, const Axes& axes) {
  const auto formula = [&](Var a) {
    const Var weights = exp(a - peak(a, axes));
    return weights * (1 / reduce(Op::sum, weights, axes, keepdims));
  };
  return apply_wide("softmax", formula, x);
}

Tensor log_softmax(const Operand& x, const Axes& axes) {
  const auto formula = [&](Var a) {
    const Var shifted = a - peak(a, axes);
    return shifted - log(reduce(Op::sum, exp(shifted), axes, keepdims));
  };
  return apply_wide("log_softmax", formula, x);
}

Tensor logsumexp(const Operand& x, const Axes& axes, KeepDims keep) {
  const auto formula = [&](Var a) {
    const Var highest = peak(a, axes);
    const Var shift = where(abs(highest) < std::numeric_limits<double>::infinity(), highest, 0);
    const Var total = reduce(Op::sum, exp(a - shift), axes, keep);
    return log(total) + reshape(shift, total.shape());
  };
  return apply_wide("logsumexp", formula, x);
}

Tensor layer_norm(const Operand& x, const LayerNormOptions& options) {
  return apply_wide("layer_norm", [&](Var a) { return standardised(a, options); }, x);
}

Tensor layer_norm(const Operand& x, const Operand& scale, const Operand& bias,
                  const LayerNormOptions& options) {
  const auto formula = [&](Var a, Var factor, Var offset) {
    // The sum is dead code, which only finds the dtype.
    const DType dtype = (cast(a, floating_dtype(a)) + factor + offset).dtype();
    const Var scaled = standardised(wide_float(a), options) * factor;
    return cast(scaled + offset, dtype);
  };
  return apply("layer_norm", formula, x, scale, bias);
}

Tensor one_hot(const Operand& indices, std::int64_t classes, DType dtype) {
  const auto formula = [=](Var a) {
    graph::check_extents(a.graph().call, {classes});
    const Var labels = expand_dims(as_indices(a, classes), a.rank());
    return cast(equal(labels, iota(a.graph(), {classes}, 0, labels.dtype())), dtype);
  };
  return apply("one_hot", formula, indices);
}

}  // namespace clkit
