#pragma once

#include <clkit/cl/nd_range.hpp>
#include <clkit/tensor/arguments.hpp>
#include <clkit/tensor/operand.hpp>

/// \file
/// The user's own code as tensor ops, which work inside jit(), grad() and vmap().

namespace clkit {

/// An OpenCL C expression as an op that broadcasts, promotes and fuses like a built-in one.
class ElementwiseOp {
 public:
  /// `expression` reads up to four operands, `x`, `y`, `z` and `w`, which are scalars of the type `T`:
  /// `"x > 0 ? x : 0.1f * x"`. `derivatives` has an expression for the partial derivative by each operand.
  /// Throws BuildError if one is not a single expression; other mistakes show when a kernel is built.
  explicit ElementwiseOp(std::string expression, std::vector<std::string> derivatives = {});

  /// The expression of each element. `T` is the promoted dtype, or a 32-bit type if that is narrower.
  [[nodiscard]] Tensor operator()(const Operand& x) const { return apply({&x}); }
  /// The same, with two operands.
  [[nodiscard]] Tensor operator()(const Operand& x, const Operand& y) const { return apply({&x, &y}); }
  /// The same, with three.
  [[nodiscard]] Tensor operator()(const Operand& x, const Operand& y, const Operand& z) const {
    return apply({&x, &y, &z});
  }
  /// The same, with four.
  [[nodiscard]] Tensor operator()(const Operand& x, const Operand& y, const Operand& z,
                                  const Operand& w) const {
    return apply({&x, &y, &z, &w});
  }

 private:
  [[nodiscard]] Tensor apply(std::initializer_list<const Operand*> operands) const;

  std::string expression_;
  std::vector<std::string> derivatives_;
};

/// A result of a KernelOp.
struct ResultSpec {
  /// Its extents.
  Shape shape;
  /// The type of its elements.
  DType dtype = DType::float32;
};

/// What the results of a KernelOp hold when its kernel starts.
enum class InitialResults : bool {
  zeros,
  unspecified,  ///< Saves a pass over them, for a kernel that writes every element.
};

/// An OpenCL kernel as an op. Its parameters are a `global const` pointer for each input, a `global` pointer
/// for each result, and then the numbers; they are checked like those of any CLKernel. Arrays are in
/// row-major order. It must not write to its inputs. custom_vjp() or custom_jvp() gives it a derivative.
class KernelOp {
 public:
  /// Names a kernel of `source`, which is built with `flags` when it first runs on a device.
  KernelOp(std::string source, std::string name, InitialResults initial = InitialResults::zeros,
           std::string flags = {});

  /// Runs it over `range`, which may not have an offset. Under jit() the numbers are frozen.
  [[nodiscard]] std::vector<Tensor> operator()(const std::vector<Tensor>& inputs,
                                               const std::vector<ResultSpec>& results, const NDRange& range,
                                               const std::vector<Scalar>& numbers = {}) const;

 private:
  std::string source_;
  std::string name_;
  InitialResults initial_;
  std::string flags_;
};

namespace detail {

enum class RuleDirection : bool { forward, backward };

constexpr std::string_view call_of(RuleDirection direction) {
  return direction == RuleDirection::forward ? "custom_jvp" : "custom_vjp";
}

/// `rule` takes the leaves of the argument, the value and the change.
std::vector<Tensor> with_rule(RuleDirection direction, const FlatArguments& argument,
                              const FlatFunction& function, const FlatFunction& rule);

template <RuleDirection Direction, class F, class Rule>
auto custom_derivative(F function, Rule rule) {
  return [=]<Argument Primal>(const Primal& primal) {
    ResultShape<ResultOf<const F, Primal>> shape;
    const auto flat_rule = [&](const std::vector<Tensor>& leaves) {
      std::span<const Tensor> unread{leaves};
      const auto argument = seen(primal, unread);
      const auto value = shape.give(unread);
      const auto checked = [](const auto& like, const auto& changes) {
        Flat flat = flatten(changes);
        check_same_structure(call_of(Direction), flatten(like), flat);
        return std::move(flat.leaves);
      };
      if constexpr (Direction == RuleDirection::forward) {
        return checked(value, rule(argument, value, seen(primal, unread)));
      } else {
        return checked(argument, rule(argument, value, shape.give(unread)));
      }
    };
    const std::vector<Tensor> leaves =
        with_rule(Direction, FlatArguments{primal}, shape.record(function, primal), flat_rule);
    return shape.with(leaves);
  };
}

}  // namespace detail

/// `function`, of one tensor or tree, with a reverse rule: `rule(argument, value, cotangent)` returns the
/// argument's cotangent, and is linear in `cotangent`. Forward mode uses the rule's transpose.
template <class F, class Rule>
[[nodiscard]] auto custom_vjp(F function, Rule rule) {
  return detail::custom_derivative<detail::RuleDirection::backward>(std::move(function), std::move(rule));
}

/// `function`, of one tensor or tree, with a forward rule: `rule(argument, value, tangent)` returns the
/// value's tangent, and is linear in `tangent`. Reverse mode uses the rule's transpose.
template <class F, class Rule>
[[nodiscard]] auto custom_jvp(F function, Rule rule) {
  return detail::custom_derivative<detail::RuleDirection::forward>(std::move(function), std::move(rule));
}

}  // namespace clkit
