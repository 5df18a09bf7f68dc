#include "compiler/buffers.hpp"

#include <limits>
#include <map>
#include <set>
#include <utility>

namespace clkit::compiler {
namespace {

constexpr int unassigned = -1;
constexpr std::size_t forever = std::numeric_limits<std::size_t>::max();

/// For each array, the last launch that needs it. What a call touches is never reused.
std::vector<std::size_t> find_last_uses(const Plan& plan, const graph::Graph& graph,
                                        std::size_t array_count) {
  std::vector<std::size_t> last_uses(array_count, forever);
  for (std::size_t step = 0; step < plan.launches.size(); ++step) {
    for (const Argument& argument : plan.launches[step].arguments) {
      if (argument.kind == Argument::Kind::buffer) last_uses[argument.value] = step;
    }
  }
  for (const graph::NodeId output : graph.outputs) last_uses[output] = forever;
  for (const Call& call : plan.calls) {
    for (const int operand : call.operands) last_uses[operand] = forever;
    for (const auto& [number, array] : call.results) last_uses[array] = forever;
  }
  return last_uses;
}

class Assignment {
 public:
  Assignment(Plan& plan, const graph::Graph& graph, std::span<const graph::Type> arrays)
      : plan_(plan),
        arrays_(arrays),
        last_uses_(find_last_uses(plan, graph, arrays.size())),
        buffers_(arrays.size(), unassigned) {
    for (graph::NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].op == graph::Op::input) buffers_[id] = static_cast<int>(graph[id].a);
    }
  }

  /// A call brings the memory of its results.
  int result_buffer(int array) { return buffers_[array] = allocate(0); }

  int buffer_of(std::int64_t array) {
    if (buffers_[array] != unassigned) return buffers_[array];
    // An output outlives the plan, so it takes no buffer that is larger than it needs.
    const std::size_t bytes = arrays_[array].bytes();
    const auto fit = last_uses_[array] == forever ? idle_.find(bytes) : idle_.lower_bound(bytes);
    return buffers_[array] = fit == idle_.end() ? allocate(bytes) : idle_.extract(fit).mapped();
  }

  void assign_launch(std::size_t step) {
    Launch& launch = plan_.launches[step];
    std::set<int> ending;  // a launch may name an array twice
    for (Argument& argument : launch.arguments) {
      if (argument.kind != Argument::Kind::buffer) continue;
      const std::int64_t array = std::exchange(argument.value, buffer_of(argument.value));
      launch.bytes_moved += arrays_[array].bytes();
      if (last_uses_[array] == step && buffers_[array] >= plan_.input_count) ending.insert(buffers_[array]);
    }
    for (const int buffer : ending) idle_.emplace(plan_.allocations[buffer - plan_.input_count], buffer);
  }

 private:
  int allocate(std::size_t bytes) {
    plan_.allocations.push_back(bytes);
    return plan_.input_count + static_cast<int>(plan_.allocations.size()) - 1;
  }

  Plan& plan_;
  std::span<const graph::Type> arrays_;
  std::vector<std::size_t> last_uses_;
  std::vector<int> buffers_;
  std::multimap<std::size_t, int> idle_;
};

}  // namespace

void assign_buffers(Plan& plan, const graph::Graph& graph, std::span<const graph::Type> arrays) {
  Assignment assignment{plan, graph, arrays};
  for (Call& call : plan.calls) {
    for (auto& [number, array] : call.results) array = assignment.result_buffer(array);
  }
  for (std::size_t step = 0; step < plan.launches.size(); ++step) assignment.assign_launch(step);
  for (Call& call : plan.calls) {
    for (int& operand : call.operands) operand = assignment.buffer_of(operand);
  }
  for (const graph::NodeId output : graph.outputs)
    plan.outputs.push_back({assignment.buffer_of(output), arrays[output].bytes()});
}

}  // namespace clkit::compiler
