#include "compiler/plan_builder.hpp"

#include <map>
#include <set>
#include <utility>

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
    plan_.kernels.push_back(detail::text("{}_{}", stem, entry->second));
    if (!kernel.before.empty())
      plan_.source += detail::text("\n#undef KERNEL_NUMBER\n#define KERNEL_NUMBER {}\n", entry->second);
    plan_.source += detail::text("{}\nkernel {}\nvoid {}{}{}", kernel.before, attribute, plan_.kernels.back(),
                                 kernel.text, kernel.after);
  }
  plan_.launches.push_back({entry->second, groups, group_size, kernel.arguments});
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
  for (const graph::NodeId output : graph_.outputs)
    plan_.outputs.push_back({buffer_of(output), arrays[output].bytes()});

  plan_.input_count = input_count;
  if (!plan_.kernels.empty()) plan_.source.insert(0, prelude(helpers));
  return std::move(plan_);
}

}  // namespace clkit::compiler
