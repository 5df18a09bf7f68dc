#include "compiler/compile.hpp"

#include <algorithm>

#include "compiler/algorithms/algorithms.hpp"
#include "compiler/emit/sweep.hpp"
#include "compiler/fusion/fuse.hpp"
#include "compiler/lowering/lower.hpp"
#include "compiler/plan_builder.hpp"
#include "compiler/schedule/split.hpp"
#include "compiler/simplify.hpp"

namespace clkit::compiler {
namespace {

/// The first few primitives that a kernel computes, so that an error or a profile can be placed.
std::string name_of(const Kernel& kernel) {
  std::vector<graph::Op> ops;
  for (const ValueId id : kernel.live) {
    const graph::Op op = kernel.values[id].op;
    if (graph::info(op).cost > 0 && !std::ranges::contains(ops, op)) ops.push_back(op);
  }
  std::string name;
  for (const graph::Op op : std::span{ops}.last(std::min<std::size_t>(ops.size(), 4))) {
    name += (name.empty() ? "" : "_") + std::string{graph::info(op).name};
  }
  return name.empty() ? "copy" : name;
}

void add_kernel(PlanBuilder& builder, Kernel kernel, const Target& target, Sizes sizes, Splitting splitting) {
  const Schedule schedule =
      (target.style == Target::Style::gpu ? gpu_schedule : cpu_schedule)(kernel, target, splitting);
  const std::int64_t groups = schedule.blocks(~VariableSet{0});
  const std::int64_t pass_blocks = groups / schedule.blocks(kernel.variables_of(Kernel::rows));
  std::optional<Kernel> finish;
  if (pass_blocks > 1) finish = split_pass(kernel, pass_blocks, builder.arrays);

  EmittedKernel emitted = Emitter{kernel, schedule, target, sizes, builder.helpers}.run();
  if (std::ssize(emitted.arguments) > target.max_arguments) {
    emitted = Emitter{kernel, schedule, target, Sizes::in_source, builder.helpers}.run();
  }
  builder.launch(name_of(kernel), emitted, groups, schedule.group_size);
  if (finish) add_kernel(builder, std::move(*finish), target, sizes, Splitting::forbidden);
}

void add_unfused(PlanBuilder& builder, const graph::Graph& graph, graph::NodeId id, const Target& target,
                 Sizes sizes) {
  const graph::Node& node = graph[id];
  if (node.kind() == graph::Kind::algorithm) {
    add_algorithm(builder, graph, id, target);
  } else if (node.op == graph::Op::sweep) {
    add_sweep(builder, graph, id, target, sizes);
  } else if (node.op != graph::Op::result || graph[node.operands[0]].op != graph::Op::sweep) {
    builder.call(id);
  }
}

}  // namespace

Plan compile(const graph::Graph& graph, const Target& target, Sizes sizes) {
  int input_count = 0;
  for (const graph::Node& node : graph.nodes) {
    if (node.op == graph::Op::input) input_count = std::max(input_count, static_cast<int>(node.a) + 1);
  }
  std::vector<IndexCheck> checks;
  const graph::Graph simplified = simplify(lower(graph, checks));
  PlanBuilder builder{simplified};
  for (Stage& stage : fuse(simplified, target)) {
    if (auto* kernel = std::get_if<Kernel>(&stage)) {
      add_kernel(builder, std::move(*kernel), target, sizes, Splitting::allowed);
    } else {
      add_unfused(builder, simplified, std::get<graph::NodeId>(stage), target, sizes);
    }
  }
  Plan plan = std::move(builder).finish(input_count);
  const std::size_t results = graph.outputs.size();
  for (std::size_t i = 0; i < checks.size(); ++i) checks[i].buffer = plan.outputs[results + i].buffer;
  plan.outputs.resize(results);
  plan.checks = std::move(checks);
  return plan;
}

}  // namespace clkit::compiler
