#include "tensor/apply.hpp"

#include <clkit/error.hpp>

#include "tensor/trace.hpp"

namespace clkit::detail {
namespace {

using Pending = TensorState::Pending;
using graph::Var;

/// Throws if the nodes that an op has added, from `first` on, are more than the device can hold.
void check_new_nodes(const graph::Graph& graph, std::size_t first, const runtime::DeviceState& device) {
  if (device.has_float64) return;
  for (const graph::Node& node : std::span{graph.nodes}.subspan(first)) {
    if (node.type.dtype == DType::float64) {
      graph.fail<TypeError>("{} has no float64; convert to float32 on the host", device.describe());
    }
  }
}

Tensor record(Trace& trace, std::string_view call, std::span<const Operand* const> operands,
              const runtime::DevicePtr& device, Formula formula) {
  graph::Graph& graph = trace.begin_op(call, device);
  const std::size_t first = graph.nodes.size();
  graph::Vars vars;
  for (const Operand* operand : operands) {
    const Tensor* tensor = TensorAccess::tensor(*operand);
    vars.push_back(tensor ? trace.node_for(*tensor) : graph::scalar(graph, TensorAccess::number(*operand)));
  }
  const Var value = formula(graph, vars);
  check_new_nodes(graph, first, *device);
  return trace.tensor_for(value);
}

/// The expression that an op adds to: that of a temporary operand if there is one, or else a new one.
/// Unless `finish` is called, the temporary gets it back as it was.
class Extension {
 public:
  Extension(const runtime::DevicePtr& device, std::span<const Operand* const> operands) {
    for (const Operand* operand : operands) {
      Tensor* temporary = TensorAccess::sole_temporary(*operand);
      expression_ = temporary ? TensorAccess::state(*temporary)->take_pending() : nullptr;
      if (!expression_) continue;
      if (expression_->graph.size() < Expression::max_nodes) {
        donor_ = temporary;
        mark_ = expression_->mark();
        return;
      }
      TensorAccess::state(*temporary)->replace(std::move(expression_));
    }
    expression_ = std::make_shared<Expression>(*device);
  }

  Extension(const Extension&) = delete;
  Extension& operator=(const Extension&) = delete;

  ~Extension() {
    if (donor_) give_back();
  }

  [[nodiscard]] const Expression& expression() const { return *expression_; }
  [[nodiscard]] graph::Graph& graph() const { return expression_->graph; }
  [[nodiscard]] std::size_t first_new_node() const { return mark_.nodes; }

  /// None if the op must start again, because the temporary got its expression back for another operand's
  /// launch: a pressure callback may look at it then.
  Var node_for(const Operand& operand) {
    const Tensor* tensor = TensorAccess::tensor(operand);
    if (!tensor) return graph::scalar(graph(), TensorAccess::number(operand));
    if (tensor == donor_) return {graph(), graph().outputs[0]};

    TensorState& state = *TensorAccess::state(*tensor);
    if (runtime::StoragePtr stored = state.stored()) return expression_->read(std::move(stored), state.type);
    const Pending pending = state.pending();
    // A tensor that someone keeps is computed once. A view has nothing to compute.
    if (pending && expression_->has_room_for(*pending) &&
        (TensorAccess::sole_temporary(operand) || pending->is_view()))
      return expression_->append(*pending);
    if (!pending || !donor_) return expression_->read(state.storage(graph().call), state.type);
    give_back();
    state.launch(pending);
    return {};
  }

  /// The tensor for `result`. A chain of ops of one type passes one handle along.
  Tensor finish(const runtime::DevicePtr& device, Var result) {
    const graph::Type& type = result.node().type;
    Tensor* const donor = std::exchange(donor_, nullptr);
    if (!donor || TensorAccess::state(*donor)->type != type || !TensorAccess::is_as_new(*donor)) {
      Tensor made = TensorAccess::make(device, type, std::move(expression_));
      if (donor) *donor = Tensor{};
      return made;
    }
    TensorAccess::state(*donor)->replace(std::move(expression_));
    return std::move(*donor);
  }

 private:
  void give_back() {
    expression_->roll_back(mark_);
    TensorAccess::state(*std::exchange(donor_, nullptr))->replace(std::move(expression_));
  }

  Pending expression_;
  Tensor* donor_ = nullptr;
  Expression::Mark mark_{};
};

}  // namespace

Tensor apply_formula(std::string_view call, std::span<const Operand* const> operands, const Device* device,
                     Formula formula) {
  CommonDevice common{call, device};
  for (const Operand* operand : operands) {
    if (const Tensor* tensor = TensorAccess::tensor(*operand)) common.include(*tensor);
  }
  const runtime::DevicePtr& target = common.get();
  if (Trace* trace = Trace::current()) return record(*trace, call, operands, target, formula);
  Extension extension{target, operands};
  graph::Graph& graph = extension.graph();
  graph.call = call;

  SmallList<Var, 3> vars;
  for (const Operand* operand : operands) {
    const Var var = extension.node_for(*operand);
    if (!var) return apply_formula(call, operands, device, formula);
    vars.push_back(var);
  }
  const Var value = formula(graph, vars);
  check_new_nodes(graph, extension.first_new_node(), *target);

  graph.outputs.truncate(0);
  graph.outputs.push_back(value.id());
  const bool is_urgent = extension.expression().reads_shared_memory() || extension.expression().pins_memory();
  Tensor result = extension.finish(target, value);
  if (is_urgent) TensorAccess::launch_with_end_of(*operands.front(), result);
  // Another temporary's expression was copied, and must not be launched again when its statement ends.
  for (const Operand* operand : operands) {
    if (Tensor* temporary = TensorAccess::sole_temporary(*operand)) *temporary = Tensor{};
  }
  return result;
}

Tensors apply_many(std::string_view call, std::span<const Tensor> operands, const Device* device,
                   const std::function<graph::Vars(graph::Graph&, const graph::Vars&)>& formula) {
  CommonDevice common{call, device};
  for (const Tensor& operand : operands) common.include(operand);
  const runtime::DevicePtr& target = common.get();

  Trace* trace = Trace::current();
  Extension fresh{target, {}};
  graph::Graph& graph = trace ? trace->begin_op(call, target) : fresh.graph();
  graph.call = call;
  const std::size_t first = graph.nodes.size();
  graph::Vars vars;
  for (const Tensor& operand : operands)
    vars.push_back(trace ? trace->node_for(operand) : fresh.node_for(operand));
  const graph::Vars values = formula(graph, vars);
  check_new_nodes(graph, first, *target);

  Tensors results;
  if (trace) {
    for (const Var value : values) results.push_back(trace->tensor_for(value));
    return results;
  }
  for (const Var value : values) graph.outputs.push_back(value.id());
  for (const runtime::StoragePtr& stored : fresh.expression().run(target))
    results.push_back(TensorAccess::make(target, values[results.size()].type(), stored));
  return results;
}

}  // namespace clkit::detail
