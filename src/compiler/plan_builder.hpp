#pragma once

#include <unordered_map>

#include "compiler/emit/emitter.hpp"

namespace clkit::compiler {

/// Gathers kernels into one program, and gives arrays their buffers.
class PlanBuilder {
 public:
  explicit PlanBuilder(const graph::Graph& graph);

  /// The type of each array: the graph's nodes, then any scratch space that kernels have asked for.
  std::vector<graph::Type> arrays;
  HelperTypes helpers;

  /// Adds an array for launches to pass results through.
  ArrayId scratch(DType dtype, std::int64_t count);

  /// Adds a launch. Its kernel is called `<stem>_<number>`, unless one with the same text exists.
  void launch(const std::string& stem, const EmittedKernel& kernel, std::int64_t groups, int group_size);

  /// Adds the step for a node of Kind::call. Its results follow it.
  void call(graph::NodeId id);

  /// The plan, whose first `input_count` buffers are the graph's inputs.
  Plan finish(int input_count) &&;

 private:
  const graph::Graph& graph_;
  Plan plan_;
  std::set<std::string> functions_;
  std::unordered_map<graph::NodeId, std::size_t> call_numbers_;
  std::unordered_map<std::string, int> kernel_numbers_;
};

}  // namespace clkit::compiler
