#include "compiler/plan_builder.hpp"

#include <map>
#include <set>
#include <utility>

#include "compiler/simplify.hpp"

namespace clkit::compiler {

PlanBuilder::PlanBuilder(const graph::Graph& graph) : graph_(graph) {
  for (const graph::Node& node : graph.nodes) arrays.push_back(node.type);
}

ArrayId PlanBuilder::scratch(DType dtype, std::int64_t count) {
  arrays.push_back({dtype, {count}});
  return static_cast<ArrayId>(arrays.size()) - 1;
}

void PlanBuilder::launch(const std::string& stem, const EmittedKernel& kernel, std::int64_t groups,
                         int group_size) {
  const std::string attribute = detail::text("__attribute__((reqd_work_group_size({}, 1, 1)))", group_size);
  const auto [entry, is_new] =
      kernel_numbers_.try_emplace(kernel.before + attribute + kernel.text, plan_.kernels.size());
  if (is_new) {
    for (const std::string& function : kernel.functions) {
      if (functions_.insert(function).second) plan_.source += function;
    }
    plan_.kernels.push_back(detail::text("{}_{}", stem, entry->second));
    if (!kernel.before.empty())
      plan_.source += detail::text("\n#undef KERNEL_NUMBER\n#define KERNEL_NUMBER {}\n", entry->second);
    plan_.source += detail::text("{}\nkernel {}\nvoid {}{}{}", kernel.before, attribute, plan_.kernels.back(),
                                 kernel.text, kernel.after);
  }
  plan_.launches.push_back({entry->second, groups, group_size, kernel.arguments});
}

void PlanBuilder::call(graph::NodeId id) {
  const graph::Node& node = graph_[id];
  if (node.op == graph::Op::result) {
    plan_.calls[call_numbers_.at(node.operands[0])].results.emplace_back(node.a, id);
    return;
  }
  call_numbers_[id] = plan_.calls.size();
  Call& call = plan_.calls.emplace_back(Call{node, plan_.launches.size()});
  for (const graph::NodeId operand : node.operands) {
    call.operands.push_back(under_reshape(graph_, operand));
    call.operand_types.push_back(graph_[operand].type);
  }
}

Plan PlanBuilder::finish(int input_count) && {
  constexpr int none = -1;
  const auto forever = static_cast<int>(plan_.launches.size());
  std::vector<int> last_uses(arrays.size(), none);
  for (int step = 0; step < forever; ++step) {
    for (const Argument& argument : plan_.launches[step].arguments) {
      if (argument.kind == Argument::Kind::buffer) last_uses[argument.value] = step;
    }
  }
  for (const graph::NodeId output : graph_.outputs) last_uses[output] = forever;

  std::vector<int> buffers(arrays.size(), none);
  for (graph::NodeId id = 0; id < graph_.size(); ++id) {
    if (graph_[id].op == graph::Op::input) buffers[id] = static_cast<int>(graph_[id].a);
  }
  // A call brings the memory of its results, and these arrays are not reused.
  for (Call& call : plan_.calls) {
    for (const int operand : call.operands) last_uses[operand] = forever;
    for (auto& [number, array] : call.results) {
      last_uses[array] = forever;
      array = buffers[array] = input_count + static_cast<int>(plan_.allocations.size());
      plan_.allocations.push_back(0);
    }
  }
  std::multimap<std::size_t, int> idle;
  const auto buffer_of = [&](std::int64_t array) {
    if (buffers[array] != none) return buffers[array];
    // An output outlives the plan, so it takes no buffer that is larger than it needs.
    const std::size_t bytes = arrays[array].bytes();
    const auto fit = last_uses[array] == forever ? idle.find(bytes) : idle.lower_bound(bytes);
    if (fit != idle.end()) return buffers[array] = idle.extract(fit).mapped();
    plan_.allocations.push_back(bytes);
    return buffers[array] = input_count + static_cast<int>(plan_.allocations.size()) - 1;
  };

  for (int step = 0; step < forever; ++step) {
    Launch& launch = plan_.launches[step];
    std::set<int> ending;  // a launch may name an array twice
    for (Argument& argument : launch.arguments) {
      if (argument.kind != Argument::Kind::buffer) continue;
      const std::int64_t array = std::exchange(argument.value, buffer_of(argument.value));
      launch.bytes_moved += arrays[array].bytes();
      if (last_uses[array] == step && buffers[array] >= input_count) ending.insert(buffers[array]);
    }
    for (const int buffer : ending) idle.emplace(plan_.allocations[buffer - input_count], buffer);
  }
  for (Call& call : plan_.calls) {
    for (int& operand : call.operands) operand = buffer_of(operand);
  }
  for (const graph::NodeId output : graph_.outputs)
    plan_.outputs.push_back({buffer_of(output), arrays[output].bytes()});

  plan_.input_count = input_count;
  if (!plan_.kernels.empty()) plan_.source.insert(0, prelude(helpers));
  return std::move(plan_);
}

}  // namespace clkit::compiler
