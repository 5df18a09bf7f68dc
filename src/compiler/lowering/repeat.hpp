#pragma once

#include <optional>

#include "graph/calls.hpp"

namespace clkit::compiler {

/// The results of a loop with a lowered body, as elementwise nodes, or nothing if one of its elements needs
/// another.
///
/// A `repeat` node's operands, of one shape, are what does not change and then the carried values; `a` and
/// `b` are as for a scan. Its function takes the turn and those operands, and has only elementwise nodes and
/// constants, whose shapes mean nothing.
std::optional<graph::Vars> as_repeat(graph::Graph& into, const graph::Scan& scan);

}  // namespace clkit::compiler
