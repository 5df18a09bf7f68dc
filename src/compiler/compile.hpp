#pragma once

#include "compiler/plan.hpp"
#include "compiler/target.hpp"
#include "graph/graph.hpp"

namespace clkit::compiler {

/// Simplifies, fuses, schedules and writes out a graph. It calls no driver.
Plan compile(const graph::Graph& graph, const Target& target, Sizes sizes);

}  // namespace clkit::compiler
