#include <clkit/error.hpp>
#include <clkit/tensor/control_flow.hpp>
#include <clkit/tensor/operators.hpp>

#include "graph/calls.hpp"
#include "graph/elementwise.hpp"
#include "graph/views.hpp"
#include "transforms/arguments.hpp"
#include "transforms/closure.hpp"

namespace clkit::detail {
namespace {

using graph::Graph;
using graph::Parts;
using graph::Type;
using graph::Var;
using graph::Vars;

Var as_condition(Var x) {
  if (x.count() != 1)
    x.graph().fail<ShapeError>("the condition is {}, not one value; reduce it with any() or all()",
                               x.describe());
  return cast(reshape(x, {}), DType::boolean);
}

/// Traces a loop's body, whose state is `count` of its inputs from `first` on. A number in the state takes
/// the dtype that the body gives it, which needs a second trace if that is not its own.
TracedFunction trace_body(std::string_view call, const Tensors& like, std::vector<Type>& inputs,
                          std::size_t first, std::size_t count, const FlatFunction& body) {
  TracedFunction traced = trace_on(call, like, inputs, body);
  const std::vector<Type> outputs = output_types(traced.graph);
  bool has_changed = false;
  for (std::size_t i = 0; i < count; ++i) {
    Type& state = inputs[first + i];
    if (!state.weak) continue;
    has_changed = has_changed || state.dtype != outputs[i].dtype;
    state = {outputs[i].dtype, state.shape};
  }
  return has_changed ? trace_on(call, like, inputs, body) : traced;
}

/// A scan whose `body` takes the turn, the state and a row of each of the other leaves.
Tensors scan_leaves(std::string_view call, const Tensors& leaves, std::size_t state_size, std::int64_t length,
                    ScanOrder order, const FlatFunction& body) {
  if (!Scalar{length}.fits(DType::int32) || length < 0)
    throw RangeError(text("{}: {} turns are outside [0, 2^31)", call, length));
  std::vector<Type> types = types_of(call, leaves);
  for (Type& row : std::span{types}.subspan(state_size)) {
    if (row.shape.rank() == 0 || row.shape[0] != length)
      throw ShapeError(text("{}: {} does not have {} rows", call, to_string(row), length));
    row.shape.erase(0);
  }
  types.insert(types.begin(), Type{DType::int32});
  const Closure closure{{trace_body(call, leaves, types, 1, state_size, body)}};
  const std::span<const Type> state = std::span{types}.subspan(1, state_size);

  return closure.apply(leaves, [&](Graph& graph, const Vars& given, const Vars& constants) {
    Parts operands{given};
    graph::Scan scan{{},
                     constants,
                     conformed(graph, "state", operands.take(state_size), state),
                     operands.rest(),
                     length,
                     order == ScanOrder::last_to_first};
    scan.body = make_function(graph, scan.body_inputs(), [&](Graph& inner, const Vars& inputs) {
      Parts parts{inputs};
      const Vars turn = parts.take(1);
      const Vars fixed = parts.take(constants.size());
      const Vars outputs = closure.call(0, inner, graph::joined({turn, parts.rest()}), fixed);
      Parts results{outputs};
      const Vars next = conformed(inner, "state", results.take(state_size), state);
      return graph::joined({next, results.rest()});
    });
    return scan.add_to(graph);
  });
}

enum class Counted : bool { no, yes };

Tensors while_leaves(std::string_view call, const Tensors& leaves, Counted counted,
                     const FlatFunction& condition, const FlatFunction& body) {
  std::vector<Type> types = types_of(call, leaves);
  TracedFunction step = trace_body(call, leaves, types, 0, types.size(), body);
  const Closure closure{{trace_on(call, leaves, types, condition), std::move(step)}};

  return closure.apply(leaves, [&](Graph& graph, const Vars& given, const Vars& constants) {
    const Vars carried = conformed(graph, "state", given, types);
    const auto function = [&](std::size_t which) {
      return make_function(
          graph, graph::types_of(graph::joined({constants, carried})), [&](Graph& inner, const Vars& inputs) {
            Parts parts{inputs};
            const Vars fixed = parts.take(constants.size());
            const Vars outputs = closure.call(which, inner, parts.rest(), fixed);
            return which == 0 ? Vars{as_condition(outputs[0])} : conformed(inner, "state", outputs, types);
          });
    };
    return graph::WhileLoop{function(0), function(1), constants, carried, counted == Counted::yes}.add_to(
        graph);
  });
}

Tensors with_fixed_bounds(const Scalar& first, const Scalar& end, const FlatArguments& state,
                          const FlatFunction& body) {
  constexpr std::string_view call = "fori_loop";
  if (!first.fits(DType::int32) || !end.fits(DType::int32))
    throw RangeError(
        text("{}: the bounds {} and {} do not fit int32", call, to_string(first), to_string(end)));
  const auto from_first = [&](Tensors inputs) {
    if (first.bits() != 0) inputs[0] = inputs[0] + first;
    return body(inputs);
  };
  return scan_leaves(call, state.tensors(call), state.leaves.size(),
                     std::max<std::int64_t>(end.bits() - first.bits(), 0), ScanOrder::first_to_last,
                     from_first);
}

/// The arguments are the first turn, the end and the state.
Tensors with_tensor_bounds(const FlatArguments& arguments, const FlatFunction& body) {
  constexpr std::string_view call = "fori_loop";
  Tensors leaves = arguments.tensors(call);
  for (const Tensor& bound : std::span{leaves}.first(2)) {
    if (!is_integer(bound.dtype()) || bound.ndim() != 0) {
      throw TypeError(
          text("{}: a bound is {}, not a 0-d integer", call, to_string(TensorAccess::state(bound)->type)));
    }
  }
  const auto is_narrow = [](const Tensor& bound) {
    return result_type(bound.dtype(), DType::int32) == DType::int32;
  };
  const DType counter = is_narrow(leaves[0]) && is_narrow(leaves[1]) ? DType::int32 : DType::int64;
  for (Tensor& bound : std::span{leaves}.first(2)) bound = astype(bound, counter);
  const auto step = [&](Tensors inputs) {
    const Tensor end = inputs[1];
    inputs.erase(inputs.begin() + 1);
    Tensors next = body(inputs);
    next.insert(next.begin(), {inputs[0] + 1, end});
    return next;
  };
  const auto goes_on = [](const Tensors& inputs) { return Tensors{inputs[0] < inputs[1]}; };
  const Tensors last = while_leaves(call, leaves, Counted::yes, goes_on, step);
  return {last.begin() + 2, last.end()};
}

}  // namespace

Tensors run_cond(const FlatArguments& arguments, const FlatFunction& if_true, const FlatFunction& if_false) {
  constexpr std::string_view call = "cond";
  const Tensors leaves = arguments.tensors(call);
  const std::vector<Type> types = types_of(call, std::span{leaves}.subspan(1));
  const std::vector branches{trace_on(call, leaves, types, if_true), trace_on(call, leaves, types, if_false)};
  std::vector<Type> results = output_types(branches[0].graph);
  const std::vector<Type> others = output_types(branches[1].graph);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].weak)
      results[i].dtype = others[i].weak ? result_type(results[i].dtype, others[i].dtype) : others[i].dtype;
  }

  const Closure closure{branches};
  return closure.apply(leaves, [&](Graph& graph, const Vars& given, const Vars& constants) {
    const Vars operands = graph::joined({std::span{given}.subspan(1), constants});
    const auto branch = [&](std::size_t which) {
      return make_function(graph, graph::types_of(operands), [&](Graph& inner, const Vars& inputs) {
        Parts parts{inputs};
        const Vars own = parts.take(types.size());
        return conformed(inner, "result", closure.call(which, inner, own, parts.rest()), results);
      });
    };
    return graph::Cond{branch(0), branch(1), as_condition(given[0]), operands}.add_to(graph);
  });
}

Tensors run_while(const FlatArguments& state, const FlatFunction& condition, const FlatFunction& body) {
  constexpr std::string_view call = "while_loop";
  return while_leaves(call, state.tensors(call), Counted::no, condition, body);
}

Tensors run_counted(const Operand& first, const Operand& end, const FlatArguments& state,
                    const FlatFunction& body) {
  const auto is_fixed = [](const Operand& bound) {
    return TensorAccess::tensor(bound) == nullptr && is_integer(TensorAccess::number(bound).holder());
  };
  if (is_fixed(first) && is_fixed(end))
    return with_fixed_bounds(TensorAccess::number(first), TensorAccess::number(end), state, body);

  FlatArguments all;
  for (const Operand* bound : {&first, &end}) {
    const Tensor* tensor = TensorAccess::tensor(*bound);
    if (!tensor) all.numbers.emplace_back(all.leaves.size(), TensorAccess::number(*bound));
    all.leaves.push_back(tensor ? *tensor : Tensor{});
  }
  for (const auto& [place, number] : state.numbers) all.numbers.emplace_back(2 + place, number);
  all.leaves.append_range(state.leaves);
  return with_tensor_bounds(all, body);
}

Tensors run_scan(const FlatArguments& arguments, std::optional<std::int64_t> length, ScanOrder order,
                 const FlatFunction& body) {
  constexpr std::string_view call = "scan";
  const Tensors leaves = arguments.tensors(call);
  const std::size_t state_size = arguments.ends[0];
  if (!length) {
    if (leaves.size() == state_size || leaves[state_size].ndim() == 0)
      throw ShapeError("scan: the rows need a first axis; or pass a length instead");
    length = leaves[state_size].shape()[0];
  }
  return scan_leaves(call, leaves, state_size, *length, order,
                     [&](const Tensors& inputs) { return body({inputs.begin() + 1, inputs.end()}); });
}

}  // namespace clkit::detail
