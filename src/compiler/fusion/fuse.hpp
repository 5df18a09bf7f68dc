#pragma once

#include <variant>

#include "compiler/kernel.hpp"
#include "compiler/target.hpp"

namespace clkit::compiler {

/// A fused kernel, or a node that does not fuse and whose operands are in memory.
using Stage = std::variant<Kernel, graph::NodeId>;

/// Groups a simplified graph into stages, in the order in which they run. Arrays are numbered as nodes.
std::vector<Stage> fuse(const graph::Graph& graph, const Target& target);

}  // namespace clkit::compiler
