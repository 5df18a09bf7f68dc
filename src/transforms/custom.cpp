#include <clkit/error.hpp>
#include <clkit/tensor/custom.hpp>

#include <algorithm>

#include "graph/calls.hpp"
#include "graph/elementwise.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"
#include "transforms/arguments.hpp"
#include "transforms/closure.hpp"

namespace clkit {
namespace {

using graph::Graph;
using graph::Var;
using graph::Vars;

/// Throws unless `expression` stays inside the parentheses that it is put in.
void check_is_one_expression(const std::string& expression) {
  int depth = 0;
  for (const char c : expression) {
    depth += depth < 0 ? 0 : c == '(' ? 1 : c == ')' ? -1 : 0;
  }
  const auto has = [&](std::string_view part) { return expression.contains(part); };
  // From `<%` on, these are other spellings of braces, # and backslash.
  constexpr std::array<std::string_view, 6> escapes{"//", "/*", "<%", "%>", "%:", "?\?"};
  if (depth != 0 || expression.find_first_not_of(" \t\r\n") == std::string::npos ||
      expression.find_first_of(std::string_view{";{}#\\\"'\0", 8}) != std::string::npos ||
      std::ranges::any_of(escapes, has)) {
    throw BuildError(detail::text(
        "ElementwiseOp: `{}` is not one expression with balanced parentheses; KernelOp takes whole programs",
        expression));
  }
}

std::vector<std::int64_t> sizes_of(const WorkSize& size) {
  return {size.sizes.begin(), size.sizes.begin() + size.dimensions};
}

}  // namespace

ElementwiseOp::ElementwiseOp(std::string expression, std::vector<std::string> derivatives)
    : expression_(std::move(expression)), derivatives_(std::move(derivatives)) {
  check_is_one_expression(expression_);
  for (const std::string& derivative : derivatives_) check_is_one_expression(derivative);
}

Tensor ElementwiseOp::apply(std::initializer_list<const Operand*> operands) const {
  const auto formula = [&](Graph& graph, std::span<const Var> vars) {
    Var all = vars[0];  // only its type is used
    for (const Var var : vars.subspan(1)) all = maximum(all, var);
    graph::Node node{.op = graph::Op::custom,
                     .type = {all.dtype(), all.shape()},
                     .details = graph::Details{expression_, derivatives_}};
    for (const Var var : vars)
      node.operands.push_back(broadcast_to(cast(var, node.type.dtype), node.type.shape).id());
    return Var{graph, std::move(node)};
  };
  return detail::apply_formula("ElementwiseOp", operands, nullptr, formula);
}

KernelOp::KernelOp(std::string source, std::string name, InitialResults initial, std::string flags)
    : source_(std::move(source)), name_(std::move(name)), initial_(initial), flags_(std::move(flags)) {}

std::vector<Tensor> KernelOp::operator()(const std::vector<Tensor>& inputs,
                                         const std::vector<ResultSpec>& results, const NDRange& range,
                                         const std::vector<Scalar>& numbers) const {
  return detail::apply_many("KernelOp", inputs, nullptr, [&](Graph& graph, const Vars& vars) {
    if (range.offset.dimensions > 0) graph.fail<RangeError>("the range of '{}' has an offset", name_);
    const graph::KernelLaunch launch{sizes_of(range.global), sizes_of(range.local), numbers,
                                     initial_ == InitialResults::zeros};
    graph::Details details{name_, {source_, flags_}, launch.encoded()};
    for (const auto& [shape, dtype] : results) {
      graph::check_extents(graph.call, shape);
      details.results.push_back({dtype, shape});
    }
    return add_call(graph, {.op = graph::Op::custom_kernel, .details = std::move(details)}, vars);
  });
}

std::vector<Tensor> detail::with_rule(RuleDirection direction, const FlatArguments& argument,
                                      const FlatFunction& function, const FlatFunction& rule) {
  const bool is_forward = direction == RuleDirection::forward;
  const std::string_view call = call_of(direction);
  const Tensors leaves = argument.tensors(call);
  const std::vector<graph::Type> arguments = types_of(call, leaves);
  const TracedFunction traced = trace_on(call, leaves, arguments, function);
  const std::vector<graph::Type> values = output_types(traced.graph);

  std::vector<graph::Type> rule_inputs = arguments;
  for (const auto* types : {&values, is_forward ? &arguments : &values}) rule_inputs.append_range(*types);
  const Closure closure{{trace_on(call, leaves, rule_inputs, rule)}};

  Tensors inputs = leaves;
  inputs.append_range(traced.captures);
  return closure.apply(inputs, [&](Graph& graph, const Vars& given, const Vars& rule_constants) {
    graph::Parts operands{given};
    using Direction = graph::CustomDerivative::Direction;
    Vars frozen = given;
    for (Var& input : frozen) input = stop_gradient(input);
    // The function's captures are constants too, so that a derivative with respect to one is refused and not
    // lost.
    graph::CustomDerivative custom{{},
                                   is_forward ? Direction::forward : Direction::backward,
                                   graph::call(graph, traced.graph, frozen),
                                   operands.take(leaves.size()),
                                   graph::joined({rule_constants, operands.rest()})};
    const Vars all = graph::joined(
        {custom.values, custom.arguments, custom.constants, is_forward ? custom.arguments : custom.values});
    custom.rule = make_function(graph, graph::types_of(all), [&](Graph& inner, const Vars& vars) {
      graph::Parts parts{vars};
      const Vars own_values = parts.take(values.size());
      const Vars own_arguments = parts.take(arguments.size());
      const Vars constants = parts.take(custom.constants.size());
      const Vars changes =
          closure.call(0, inner, graph::joined({own_arguments, own_values, parts.rest()}), constants);
      return conformed(inner, "derivative", changes, is_forward ? values : arguments);
    });
    return custom.add_to(graph);
  });
}

}  // namespace clkit
