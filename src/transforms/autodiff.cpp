#include <clkit/error.hpp>
#include <clkit/tensor/autodiff.hpp>

#include "graph/elementwise.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"
#include "transforms/arguments.hpp"
#include "transforms/rewrites/batch.hpp"
#include "transforms/rewrites/differentiate.hpp"

namespace clkit {

Tensor stop_gradient(const Operand& x) { return detail::apply("stop_gradient", graph::stop_gradient, x); }

namespace detail {

using graph::Graph;
using graph::Type;
using graph::Var;
using graph::Vars;

struct Linearization::State {
  Tensors arguments;
  std::size_t varied;
  TracedFunction function;

  /// Runs `transform` on nodes for the function's inputs, and for some changes.
  [[nodiscard]] Tensors with_changes(
      const Tensors& changes, const std::function<Vars(Graph&, const Vars&, const Vars&)>& transform) const {
    Tensors operands = changes;
    operands.append_range(arguments);
    return apply_traced(function, std::move(operands), [&](Graph& graph, const Vars& vars) {
      graph::Parts parts{vars};
      const Vars given = parts.take(changes.size());
      return transform(graph, parts.rest(), given);
    });
  }

  /// The outputs with their tangents, given those of the varied inputs.
  [[nodiscard]] graph::Differential forward(Graph& graph, const Vars& inputs, Vars tangents) const {
    tangents.resize(inputs.size());
    const auto [outputs, derivatives] = push_forward(graph, function.graph, inputs, tangents);
    return {outputs, filled(derivatives, outputs)};
  }

  /// The outputs with the cotangents of the varied inputs, given those of the first outputs.
  [[nodiscard]] graph::Differential backward(Graph& graph, const Vars& inputs, const Vars& cotangents) const {
    graph::Flags wanted(varied, true);
    wanted.resize(inputs.size());
    auto [outputs, derivatives] = pull_back(graph, function.graph, inputs, wanted, cotangents);
    derivatives.resize(varied);
    return {outputs, filled(derivatives, inputs)};
  }

  /// The same for a cotangent of 1. Throws unless the first output is one floating-point number.
  [[nodiscard]] graph::Differential from_loss(Graph& graph, const Vars& inputs) const {
    if (function.graph.outputs.empty()) graph.fail<ShapeError>("the function returned no tensor");
    const Type loss = function.graph[function.graph.outputs[0]].type;
    if (loss.shape.rank() != 0) {
      graph.fail<ShapeError>(
          "the function returned {}, not a 0-d tensor; reduce it with sum() or mean(), or use jacrev()",
          to_string(loss));
    }
    if (!is_floating(loss.dtype))
      graph.fail<TypeError>("the function returned {}, which has no derivative", to_string(loss));
    return backward(graph, inputs, {constant(graph, 1, {loss.dtype})});
  }

  /// For a unit change of each element of one input (forward) or output (reverse), along a leading axis,
  /// the changes on the other side.
  [[nodiscard]] Vars responses(Graph& graph, const Vars& inputs, Mode mode, std::size_t leaf,
                               const Type& type) const {
    std::vector<Type> types = graph::types_of(inputs);
    types.push_back({type.dtype, type.shape});
    const Graph response = make_function(graph, types, [&](Graph& inner, const Vars& vars) {
      Vars changes(leaf + 1);
      changes[leaf] = vars.back();
      const Vars fixed{vars.begin(), vars.end() - 1};
      return (mode == Mode::forward ? forward(inner, fixed, changes) : backward(inner, fixed, changes))
          .derivatives;
    });

    const std::int64_t count = type.shape.count();
    const auto position = [&](int axis) {
      return iota(graph, {count, count}, axis, graph::index_dtype(count));
    };
    Shape stacked = type.shape;
    stacked.insert(0, count);
    graph::Batch batch;
    for (const Var input : inputs) batch.push_back({input});
    batch.push_back({reshape(cast(equal(position(0), position(1)), type.dtype), stacked), true});
    Vars rows;
    for (const graph::Batched& row : replay_batched(graph, response, batch, count))
      rows.push_back(row.stacked(count));
    return rows;
  }
};

Linearization::Linearization(std::string_view call, const FlatArguments& arguments,
                             const FlatFunction& function) {
  Tensors leaves = arguments.tensors(call);
  const std::vector<Type> types = types_of(call, leaves);
  const std::size_t varied = arguments.ends[0];
  for (std::size_t i = 0; i < varied; ++i) {
    if (is_floating(types[i].dtype)) continue;
    throw TypeError(
        text("{}: leaf {} of the first argument is {}, which has no derivative; convert it with astype(), or "
             "pass it in a later argument",
             call, i, to_string(types[i])));
  }
  TracedFunction traced = trace_on(call, leaves, types, function);
  state_ = std::make_shared<const State>(State{std::move(leaves), varied, std::move(traced)});
}

Tensors Linearization::value_and_gradient() const {
  return state_->with_changes({}, [&](Graph& graph, const Vars& inputs, const Vars&) {
    const auto [outputs, gradient] = state_->from_loss(graph, inputs);
    return graph::joined({outputs, gradient});
  });
}

Tensors Linearization::gradient() const {
  return state_->with_changes({}, [&](Graph& graph, const Vars& inputs, const Vars&) {
    return state_->from_loss(graph, inputs).derivatives;
  });
}

Tensors Linearization::values() const {
  return state_->with_changes({}, [&](Graph& graph, const Vars& inputs, const Vars&) {
    return call(graph, state_->function.graph, inputs);
  });
}

Tensors Linearization::forward(const FlatArguments& tangents) const {
  const DefaultDevice for_numbers{TensorAccess::device(state_->function.device)};
  return state_->with_changes(
      tangents.tensors("jvp"), [&](Graph& graph, const Vars& inputs, const Vars& given) {
        const std::vector<Type> types = graph::types_of(std::span{inputs}.first(given.size()));
        const auto [outputs, derivatives] =
            state_->forward(graph, inputs, conformed(graph, "tangent", given, types));
        return graph::joined({outputs, derivatives});
      });
}

Tensors Linearization::backward(const Tensors& cotangents) const {
  return state_->with_changes(cotangents, [&](Graph& graph, const Vars& inputs, const Vars& given) {
    return state_
        ->backward(graph, inputs, conformed(graph, "cotangent", given, output_types(state_->function.graph)))
        .derivatives;
  });
}

Tensors Linearization::jacobians(Mode mode) const {
  return state_->with_changes({}, [&](Graph& graph, const Vars& inputs, const Vars&) {
    const std::vector<Type> results = output_types(state_->function.graph);
    const std::vector<Type> arguments = graph::types_of(std::span{inputs}.first(state_->varied));
    for (const Type& result : results) {
      if (!is_floating(result.dtype))
        graph.fail<TypeError>("the function returned {}, which has no derivative", to_string(result));
    }
    const bool is_forward = mode == Mode::forward;
    std::vector<Vars> responses;
    for (const Type& type : is_forward ? arguments : results)
      responses.push_back(state_->responses(graph, inputs, mode, responses.size(), type));

    Vars blocks;
    for (std::size_t r = 0; r < results.size(); ++r) {
      for (std::size_t a = 0; a < arguments.size(); ++a) {
        Shape shape = results[r].shape;
        for (const std::int64_t extent : arguments[a].shape) shape.push_back(extent);
        blocks.push_back(reshape(
            is_forward ? move_axis(responses[a][r], 0, results[r].shape.rank()) : responses[r][a], shape));
      }
    }
    return blocks;
  });
}

}  // namespace detail
}  // namespace clkit
