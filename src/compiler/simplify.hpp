#pragma once

#include "graph/graph.hpp"

namespace clkit::compiler {

/// An equivalent graph without dead nodes, repeated nodes or chains of reshapes.
/// An output keeps its dtype and elements, but not always its shape.
graph::Graph simplify(const graph::Graph& graph);

}  // namespace clkit::compiler
