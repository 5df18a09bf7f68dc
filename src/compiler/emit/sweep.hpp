#pragma once

#include "compiler/plan_builder.hpp"

namespace clkit::compiler {

/// Adds the launch of a `sweep` node, which fills the arrays of its results.
void add_sweep(PlanBuilder& builder, const graph::Graph& graph, graph::NodeId id, const Target& target,
               Sizes sizes);

}  // namespace clkit::compiler
