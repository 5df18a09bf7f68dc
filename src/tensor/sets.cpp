#include <clkit/tensor/sets.hpp>

#include "graph/algorithms.hpp"
#include "graph/elementwise.hpp"
#include "graph/indexing.hpp"
#include "graph/reductions.hpp"
#include "graph/searching.hpp"
#include "graph/views.hpp"
#include "tensor/apply.hpp"
#include "tensor/data_dependent.hpp"

namespace clkit {
namespace {

using detail::apply;
using graph::Var;

Var is_member(Var x, Var members) {
  // Up to here, comparing with each member is less work than a search.
  constexpr std::int64_t few = 32;
  if (members.count() <= few) return any_of(equal(expand_dims(x, x.rank()), members), -1);
  const Var sorted = sort(members, 0);
  return equal(take_at(sorted, insertion_places(sorted, x, Side::left), 0), x);
}

/// A tensor's elements in order, cut into runs of equal ones.
class Runs {
 public:
  Runs(std::string_view call, const Operand& x) : call_(call) {
    detail::refuse_data_dependent_shape(call);
    elements_ = apply(call, [](Var a) { return a; }, x);
    sorted_ = apply(call, [](Var a) { return sort(flattened(a), 0); }, Operand{elements_});
    const auto begins_run = [](Var a) {
      const Var is_first = equal(iota(a.graph(), a.shape(), 0, graph::index_dtype(a.count())), 0);
      return is_first | not_equal(a, roll(a, 0, 1));
    };
    is_start_ = apply(call, begins_run, Operand{sorted_});
    starts_ = detail::repeated_positions(call, is_start_);
  }

  [[nodiscard]] Tensor values() const { return first_of_each(sorted_); }

  [[nodiscard]] Tensor counts() const {
    const auto formula = [&](Var starts) {
      const Var next = roll(starts, 0, -1);
      return where(next > starts, next, scalar(starts.graph(), elements_.size())) - starts;
    };
    return apply(call_, formula, Operand{starts_});
  }

  /// Where each sorted element came from.
  [[nodiscard]] Tensor origins() const {
    return apply(call_, [](Var a) { return argsort(flattened(a), 0); }, Operand{elements_});
  }

  /// The number of each element's run, in the input's shape.
  [[nodiscard]] Tensor run_numbers(const Tensor& origins) const {
    const auto formula = [&](Var is_start, Var from) {
      const Var runs_so_far =
          cumulative(graph::Op::cumulative_sum, cast(is_start, graph::index_dtype(from.count())), 0);
      const Var before = constant(from.graph(), -1, runs_so_far.type());
      return reshape(cast(scatter_add(before, from, runs_so_far, 0), DType::int64), elements_.shape());
    };
    return apply(call_, formula, Operand{is_start_}, Operand{origins});
  }

  /// From a tensor in sorted order, the element at the start of each run.
  [[nodiscard]] Tensor first_of_each(const Tensor& in_order) const {
    return apply(
        call_, [](Var a, Var starts) { return take_at(a, starts, 0); }, Operand{in_order}, Operand{starts_});
  }

 private:
  std::string_view call_;
  Tensor elements_;
  Tensor sorted_;
  Tensor is_start_;
  Tensor starts_;
};

}  // namespace

Tensor isin(const Operand& x, const Operand& members) {
  return apply("isin", [](Var a, Var set) { return is_member(a, flattened(set)); }, x, members);
}

Tensor unique_values(const Operand& x) { return Runs{"unique_values", x}.values(); }

UniqueCounts unique_counts(const Operand& x) {
  const Runs runs{"unique_counts", x};
  return {runs.values(), runs.counts()};
}

UniqueInverse unique_inverse(const Operand& x) {
  const Runs runs{"unique_inverse", x};
  return {runs.values(), runs.run_numbers(runs.origins())};
}

UniqueAll unique_all(const Operand& x) {
  const Runs runs{"unique_all", x};
  const Tensor origins = runs.origins();
  return {runs.values(), runs.first_of_each(origins), runs.run_numbers(origins), runs.counts()};
}

}  // namespace clkit
