#pragma once

#include <clkit/tensor/axes.hpp>

#include "graph/var.hpp"

namespace clkit::graph {

/// The value that leaves any other unchanged under the reduction `op`.
Scalar identity(Op op, DType dtype);

/// The dtype of a user's sum or product: booleans and integers become 64 bits wide.
DType total_dtype(DType dtype);

/// The number of elements that go into each result of a reduction over `axes`.
std::int64_t reduced_count(Var x, const Axes& axes);

/// Folds `axes` with a reduction primitive, in the dtype of `x`; 16-bit floats accumulate in float32.
/// A position counts through the reduced axes in row-major order, and is an int64.
Var reduce(Op op, Var x, const Axes& axes, KeepDims keep = KeepDims::no);

/// The sum, in `total_dtype`.
Var total_of(Var x, const Axes& axes, KeepDims keep);

/// The mean, in at least float32.
Var wide_mean(Var x, const Axes& axes, KeepDims keep = KeepDims::no);

/// True where some element along `axes` is not zero.
Var any_of(Var x, const Axes& axes, KeepDims keep = KeepDims::no);

}  // namespace clkit::graph
