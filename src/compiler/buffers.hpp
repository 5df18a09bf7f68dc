#pragma once

#include "compiler/plan.hpp"

namespace clkit::compiler {

/// Replaces the arrays that a plan's steps name by buffers, and fills in its allocations and outputs.
/// `arrays` has the type of each: the nodes of `graph`, and then scratch space.
void assign_buffers(Plan& plan, const graph::Graph& graph, std::span<const graph::Type> arrays);

}  // namespace clkit::compiler
