#pragma once

#include "compiler/kernel.hpp"
#include "compiler/target.hpp"

namespace clkit::compiler {

/// True if a node's elements are in memory already, so that no kernel needs to write them.
inline bool is_in_memory(const graph::Node& node) {
  return node.type.shape.count() == 0 || node.op == graph::Op::input;
}

/// Groups a simplified graph into kernels, in the order in which they run. Arrays are numbered as nodes.
std::vector<Kernel> fuse(const graph::Graph& graph, const Target& target);

}  // namespace clkit::compiler
