#pragma once

#include <optional>

#include "graph/calls.hpp"

namespace clkit::compiler {

/// The results of a loop with a lowered body, computed inside one kernel, or nothing if one of its elements
/// needs another.
///
/// A loop without rows becomes a `repeat`, which fuses like any elementwise node. One that reads or writes
/// rows becomes a `sweep`, whose operands are numbers or arrays, with one element or one for each of the
/// state's. In both, the operands, `a`, `b` and Details::numbers are those of a scan. The function has only
/// elementwise nodes, constants, and views that pass their operand on.
std::optional<graph::Vars> inside_one_kernel(graph::Graph& into, const graph::Scan& original);

}  // namespace clkit::compiler
