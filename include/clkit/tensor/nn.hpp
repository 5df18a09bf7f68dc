#pragma once

#include <clkit/tensor/axes.hpp>
#include <clkit/tensor/operand.hpp>

/// \file
/// Building blocks of neural networks. Neither they nor their derivatives overflow on large inputs, and
/// 16-bit floats are rounded once, at the end.

namespace clkit {

/// `maximum(x, 0)`, with a derivative of 0 at 0.
[[nodiscard]] Tensor relu(const Operand& x);

/// `1 / (1 + exp(-x))`.
[[nodiscard]] Tensor sigmoid(const Operand& x);

/// The two functions that go by the name of GELU. They differ by less than 0.0005.
enum class Gelu : std::uint8_t {
  exact,  ///< By the error function.
  tanh,   ///< The approximation by tanh, on which some published models were trained.
};

/// `x` times the probability that a standard normal number is less than `x`.
[[nodiscard]] Tensor gelu(const Operand& x, Gelu form = Gelu::exact);

/// `exp(x)`, scaled so that it sums to 1 over `axes`.
[[nodiscard]] Tensor softmax(const Operand& x, const Axes& axes = -1);

/// The logarithm of softmax(), which stays finite where that rounds to 0.
[[nodiscard]] Tensor log_softmax(const Operand& x, const Axes& axes = -1);

/// `log(sum(exp(x)))`.
[[nodiscard]] Tensor logsumexp(const Operand& x, const Axes& axes = all_axes, KeepDims keep = KeepDims::no);

/// The settings of layer_norm().
struct LayerNormOptions {
  /// The axes that are normalised together.
  Axes axes = -1;
  /// Added to the variance, so that equal elements do not divide by zero.
  double epsilon = 1e-5;
};

/// `(x - mean(x)) / sqrt(var(x) + epsilon)`.
[[nodiscard]] Tensor layer_norm(const Operand& x, const LayerNormOptions& options = {});

/// `layer_norm(x) * scale + bias`.
[[nodiscard]] Tensor layer_norm(const Operand& x, const Operand& scale, const Operand& bias,
                                const LayerNormOptions& options = {});

/// A new last axis of `classes` elements, with 1 at each index and 0 elsewhere. As in JAX, an index outside
/// [0, classes) gives only zeros, so -1 can mark a missing label.
[[nodiscard]] Tensor one_hot(const Operand& indices, std::int64_t classes, DType dtype = DType::float32);

}  // namespace clkit
