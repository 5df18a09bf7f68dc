#include "tensor/apply.hpp"

#include <clkit/error.hpp>

#include <memory_resource>

#include "tensor/tensor_state.hpp"

namespace clkit::detail {
namespace {

using Pending = TensorState::Pending;
using graph::Var;

runtime::DevicePtr common_device(std::string_view call, std::span<const Operand* const> operands,
                                 const Device* given) {
  const runtime::DevicePtr* device = given ? &TensorAccess::state(*given) : nullptr;
  for (const Operand* operand : operands) {
    const Tensor* tensor = TensorAccess::tensor(*operand);
    if (!tensor) continue;
    const runtime::DevicePtr& own = TensorAccess::open(*tensor, call)->device;
    if (device && *device != own) {
      throw Error(text("{}: the operands are on {} and on {}; move one with to()", call,
                       (*device)->describe(), own->describe()));
    }
    device = &own;
  }
  return device ? *device : TensorAccess::state(default_device());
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
    expression_ = std::make_shared<Expression>(device);
  }

  Extension(const Extension&) = delete;
  Extension& operator=(const Extension&) = delete;

  ~Extension() {
    if (!donor_) return;
    expression_->roll_back(mark_);
    TensorAccess::state(*donor_)->replace(std::move(expression_));
  }

  [[nodiscard]] graph::Graph& graph() const { return expression_->graph; }
  [[nodiscard]] std::size_t first_new_node() const { return mark_.nodes; }

  Var node_for(const Operand& operand) const {
    const Tensor* tensor = TensorAccess::tensor(operand);
    if (!tensor) return graph::scalar(graph(), TensorAccess::number(operand));
    if (tensor == donor_) return {graph(), graph().outputs[0]};

    // A tensor that someone keeps is computed once. A view has nothing to compute.
    TensorState& state = *TensorAccess::state(*tensor);
    const Pending pending = state.pending();
    const bool has_room = pending && graph().size() + pending->graph.size() <= 2 * Expression::max_nodes;
    if (has_room && pending->graph.size() < Expression::max_nodes &&
        (TensorAccess::sole_temporary(operand) || pending->is_view())) {
      return expression_->append(*pending);
    }
    return expression_->read(state.storage(graph().call), state.type);
  }

  Pending finish(Var result) {
    graph().outputs.assign(1, result.id());
    if (donor_) *std::exchange(donor_, nullptr) = Tensor{};
    return std::move(expression_);
  }

 private:
  Pending expression_;
  Tensor* donor_ = nullptr;
  Expression::Mark mark_{};
};

}  // namespace

Tensor apply_formula(std::string_view call, std::span<const Operand* const> operands, const Device* device,
                     Formula formula) {
  runtime::DevicePtr target = common_device(call, operands, device);
  Extension extension{target, operands};
  graph::Graph& graph = extension.graph();
  graph.call = call;

  std::array<std::byte, 4 * sizeof(Var)> scratch;
  std::pmr::monotonic_buffer_resource arena{scratch.data(), scratch.size()};
  std::pmr::vector<Var> vars{&arena};
  vars.reserve(operands.size());
  for (const Operand* operand : operands) vars.push_back(extension.node_for(*operand));
  const Var value = formula(graph, vars);
  graph::check_extents(call, value.node().type.shape);
  check_float64(graph, extension.first_new_node(), *target);

  Pending expression = extension.finish(value);
  const bool is_urgent = expression->reads_shared_memory() || expression->pins_memory();
  Tensor result = TensorAccess::make(std::move(target), value.node().type, std::move(expression));
  if (is_urgent) TensorAccess::launch_with_end_of(*operands.front(), result);
  // Another temporary's expression was copied, and must not be launched again when its statement ends.
  for (const Operand* operand : operands) {
    if (Tensor* temporary = TensorAccess::sole_temporary(*operand)) *temporary = Tensor{};
  }
  return result;
}

}  // namespace clkit::detail
