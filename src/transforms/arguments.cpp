#include "transforms/arguments.hpp"

#include <clkit/error.hpp>

#include "graph/elementwise.hpp"
#include "tensor/apply.hpp"

namespace clkit::detail {

CommonDevice device_of(std::string_view call, const FlatArguments& arguments) {
  CommonDevice common{call};
  auto number = arguments.numbers.begin();
  for (std::size_t i = 0; i < arguments.leaves.size(); ++i) {
    if (number != arguments.numbers.end() && number->first == i) {
      ++number;
    } else {
      common.include(arguments.leaves[i]);
    }
  }
  return common;
}

Tensors FlatArguments::tensors(std::string_view call) const {
  Tensors all = leaves;
  if (numbers.empty()) return all;
  const Device device = TensorAccess::device(device_of(call, *this).get());
  for (const auto& number : numbers) {
    all[number.first] =
        create(call, device, [&](graph::Graph& graph) { return scalar(graph, number.second); });
  }
  return all;
}

std::vector<graph::Type> types_of(std::string_view call, std::span<const Tensor> tensors) {
  std::vector<graph::Type> types;
  for (const Tensor& tensor : tensors) types.push_back(TensorAccess::open(tensor, call)->type);
  return types;
}

TracedFunction trace_on(std::string_view call, std::span<const Tensor> like,
                        std::span<const graph::Type> types, const FlatFunction& body) {
  CommonDevice common{call};
  for (const Tensor& tensor : like) common.include(tensor);
  return trace(call, like.empty() ? nullptr : common.get(), types, body);
}

graph::Vars conformed(const graph::Graph& graph, std::string_view what, graph::Vars values,
                      std::span<const graph::Type> types) {
  if (values.size() != types.size())
    graph.fail<ShapeError>("the {} has {} tensors, not {}", what, values.size(), types.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    graph::Var& value = values[i];
    const std::string_view advice = what == "state" ? "; it must keep its type from turn to turn" : "";
    const auto message = [&] {
      return text("leaf {} of the {} is {} where {} is needed{}", i, what, value.describe(),
                  to_string(types[i]), advice);
    };
    if (value.shape() != types[i].shape) graph.fail<ShapeError>("{}", message());
    const bool may_convert = value.weak() && (is_floating(types[i].dtype) || !is_floating(value.dtype()));
    if (value.dtype() != types[i].dtype && !may_convert) graph.fail<TypeError>("{}", message());
    value = cast(value, types[i].dtype);
  }
  return values;
}

Tensors apply_traced(const TracedFunction& function, Tensors arguments, const Transform& transform) {
  arguments.append_range(function.captures);
  const Device device = TensorAccess::device(function.device);
  return apply_many(function.graph.call, arguments, &device, transform);
}

}  // namespace clkit::detail
