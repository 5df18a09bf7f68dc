#pragma once

#include "compiler/algorithms/template.hpp"

namespace clkit::compiler {

/// `output` is `base`, plus `updates` at the places that `indices` names.
struct ScatterJob {
  /// Like the output, or one number.
  ArrayId base;
  /// One for each update, or one for each `lines.inner` of them.
  ArrayId indices;
  ArrayId updates;
  ArrayId output;
  /// The shape of the updates.
  Lines lines;
  /// The length of the base's lines.
  std::int64_t extent;
};

/// Adds the launches of a scatter.
void add_scatter(PlanBuilder& builder, const Target& target, const ScatterJob& job);

}  // namespace clkit::compiler
