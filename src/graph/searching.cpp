#include "graph/searching.hpp"

#include "graph/elementwise.hpp"
#include "graph/indexing.hpp"

namespace clkit::graph {
namespace {

/// `x < y` in the order of sorting, which has NaNs last.
Var precedes(Var x, Var y) {
  if (!is_floating(promoted_dtype(x, y))) return x < y;
  const Var is_not_after = ~(y <= x);
  return is_not_after & equal(x, x);
}

}  // namespace

Var insertion_places(Var sorted, Var values, Side side) {
  Graph& graph = sorted.graph();
  const std::int64_t extent = sorted.extent(0);
  // One bit of each place a step. Probes past the end see the last element, since `gather` clamps.
  Var places = constant(graph, 0, {index_dtype(extent), values.shape()});
  for (std::uint64_t step = std::bit_floor(static_cast<std::uint64_t>(extent)); step > 0; step /= 2) {
    const Var probe = take_at(sorted, places + (step - 1), 0);
    const Var is_passed = side == Side::left ? precedes(probe, values) : ~precedes(values, probe);
    places = where(is_passed, places + step, places);
  }
  return minimum(places, scalar(graph, extent));
}

}  // namespace clkit::graph
