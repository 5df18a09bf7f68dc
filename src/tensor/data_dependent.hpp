#pragma once

#include <clkit/tensor/operand.hpp>

// What the ops share whose result has a shape that depends on values.

namespace clkit::detail {

/// Throws CaptureError if the calling thread is tracing, where every shape must be known beforehand.
void refuse_data_dependent_shape(std::string_view call);

/// Each row-major position of `counts` as many times as its count says, as int64. It waits for their sum.
/// The counts are booleans, or integers that are not negative and whose sum does not overflow.
Tensor repeated_positions(std::string_view call, const Tensor& counts);

}  // namespace clkit::detail
