#pragma once

#include "compiler/algorithms/template.hpp"

namespace clkit::compiler {

/// Writes the inclusive scan of `input` to `output`. `op` is cumulative_sum or cumulative_prod.
void add_scan(PlanBuilder& builder, const Target& target, graph::Op op, ArrayId input, ArrayId output,
              const Lines& lines);

}  // namespace clkit::compiler
