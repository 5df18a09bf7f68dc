#pragma once

#include <clkit/tensor/subscript.hpp>

#include "graph/var.hpp"

// NumPy's rules for what goes between brackets.

namespace clkit::graph {

/// `x[subscripts]`. The subscripts that are tensors must hold integers, and `tensors` has a Var for each.
Var subscripted(Var x, std::span<const Subscript> subscripts, std::span<const Var> tensors);

/// `x` after `x[subscripts] = values`, where `values` has the dtype of `x`.
Var assigned(Var x, std::span<const Subscript> subscripts, Var values);

}  // namespace clkit::graph
