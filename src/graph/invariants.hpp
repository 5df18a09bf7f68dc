#pragma once

#include "graph/calls.hpp"

namespace clkit::graph {

/// The node whose elements `x` repeats or reshapes, or else `x`.
Var behind_broadcasts(Var x);

/// True if all that changes from turn to turn is computed by elementwise ops and their broadcasts.
bool is_elementwise(const Scan& scan);

/// The same loop, with what does not change computed in `into`, and passed in as its constants.
/// The body is left with what changes, and with `constant` nodes.
Scan with_invariants_outside(Graph& into, const Scan& scan);

}  // namespace clkit::graph
