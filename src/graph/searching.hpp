#pragma once

#include <clkit/tensor/searching.hpp>

#include "graph/var.hpp"

namespace clkit::graph {

/// A binary search of the 1-d `sorted` for each of `values`. The places have the `index_dtype` of its length.
Var insertion_places(Var sorted, Var values, Side side);

}  // namespace clkit::graph
