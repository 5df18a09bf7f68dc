#pragma once

#include "compiler/plan.hpp"
#include "graph/graph.hpp"

namespace clkit::compiler {

/// Replaces the nodes that no kernel computes as they stand. Each index check becomes one more output,
/// and an entry of `checks` that has yet to be given its buffer. The calls that are left are as Call
/// describes.
graph::Graph lower(const graph::Graph& graph, std::vector<IndexCheck>& checks);

}  // namespace clkit::compiler
