#pragma once

#include <optional>

#include "compiler/algorithms/template.hpp"

namespace clkit::compiler {

/// A stable sort of each row of `input`, which is [rows, length].
struct SortJob {
  ArrayId input;
  std::int64_t rows;
  std::int64_t length;
  /// The low bits of an element that may differ. Only unsigned integers can have fewer than all.
  int bits;
  bool is_descending = false;
  /// Where the sorted elements go.
  std::optional<ArrayId> sorted;
  /// Where their first places in their rows go, as int64.
  std::optional<ArrayId> order;
};

/// Adds the launches of a sort.
void add_sort(PlanBuilder& builder, const Target& target, const SortJob& job);

}  // namespace clkit::compiler
