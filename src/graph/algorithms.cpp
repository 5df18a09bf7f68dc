#include "graph/algorithms.hpp"

#include <bit>
#include <limits>

#include "graph/elementwise.hpp"
#include "graph/reductions.hpp"
#include "graph/views.hpp"

namespace clkit::graph {
namespace {

Var sort_last_axis(Op op, Var x, int axis, Order order) {
  const int last = x.rank() - 1;
  const Var rows = move_axis(x, axis, last);
  const Type type{op == Op::sort ? x.dtype() : DType::int64, rows.shape()};
  return move_axis({x.graph(), Node{op, type, {rows.id()}, last, order == Order::descending ? 1 : 0}}, last,
                   axis);
}

/// True if there is nothing along `axis` to combine or to put in order.
bool is_trivial(Var x, int axis) { return x.count() == 0 || x.extent(axis) == 1; }

/// The element along `axis` that a descending sort puts first.
Var leader(Var x, int axis) {
  if (!is_floating(x.dtype())) return reduce(Op::max, x, axis);
  const Var is_number = equal(x, x);
  const Var largest = reduce(Op::max, where(is_number, x, -std::numeric_limits<double>::infinity()), axis);
  return where(reduce(Op::max, is_number, axis), largest, std::numeric_limits<double>::quiet_NaN());
}

/// The rising positions of the `k` blocks with the best leaders, and of what is left after the last whole
/// block. Any other element comes after `k` leaders, so these include the top `k`.
Var top_candidates(Var x, std::int64_t k, int axis, std::int64_t block) {
  Graph& graph = x.graph();
  const std::int64_t blocks = x.extent(axis) / block;
  Shape split = x.shape();
  split[axis] = blocks;
  split.insert(axis + 1, block);
  const Var leaders = leader(reshape(slice(x, axis, 0, blocks * block), split), axis + 1);
  const Var best = sort(top_positions(leaders, k, axis), axis);

  Shape shape = x.shape();
  shape[axis] = k * block + x.extent(axis) % block;
  const Var slot = iota(graph, shape, axis, DType::int64);
  const Var turn = slot >> (std::bit_width(static_cast<std::uint64_t>(block)) - 1);
  const Var chosen = where(turn < scalar(graph, k), gather(best, turn, axis), scalar(graph, blocks));
  return chosen * block + (slot & (block - 1));
}

}  // namespace

Var cumulative(Op op, Var x, int axis) {
  if (is_trivial(x, axis)) return x;
  if (x.dtype() == DType::boolean) return cast(cumulative(op, cast(x, DType::int64), axis), DType::boolean);
  return {x.graph(), Node{op, {x.dtype(), x.shape()}, {x.id()}, axis}};
}

Var sort(Var x, int axis, Order order) {
  return is_trivial(x, axis) ? x : sort_last_axis(Op::sort, x, axis, order);
}

Var argsort(Var x, int axis, Order order) {
  if (is_trivial(x, axis)) return constant(x.graph(), 0, {DType::int64, x.shape()});
  return sort_last_axis(Op::argsort, x, axis, order);
}

Var top_positions(Var x, std::int64_t k, int axis) {
  // Blocks of about the square root make the two sorts equally long.
  const auto share = static_cast<std::uint64_t>(k > 0 ? x.extent(axis) / k : 0);
  const std::int64_t block = std::int64_t{1} << (std::bit_width(share) / 2);
  constexpr std::int64_t least_block = 8;
  constexpr std::int64_t least_count = 1 << 13;  // below it, launches cost more than sorting
  if (block < least_block || x.count() < least_count)
    return slice(argsort(x, axis, Order::descending), axis, 0, k);
  const Var candidates = top_candidates(x, k, axis, block);
  const Var ranked = argsort(gather(x, candidates, axis), axis, Order::descending);
  return gather(candidates, slice(ranked, axis, 0, k), axis);
}

Var scatter_add(Var base, Var indices, Var updates, int axis) {
  const DType dtype = base.dtype();
  if (base.count() == 0 || updates.count() == 0) return base;
  if (updates.extent(axis) == 1) {
    // Nothing can collide, so this fuses with its neighbours.
    const DType places = result_type(indices.dtype(), index_dtype(base.extent(axis)));
    return where(equal(iota(base.graph(), base.shape(), axis, places), indices), cast(base + updates, dtype),
                 base);
  }
  const DType working = dtype == DType::boolean ? DType::int64 : widened(base).dtype();
  const Operands operands{cast(base, working).id(), indices.id(), cast(updates, working).id()};
  return cast({base.graph(), Node{Op::scatter_add, {working, base.shape()}, operands, axis}}, dtype);
}

Var rises(Var counts, std::int64_t total) {
  const Type type{DType::int64, {total}};
  return total == 0 ? constant(counts.graph(), 0, type)
                    : Var{counts.graph(), Node{Op::rises, type, {counts.id()}}};
}

}  // namespace clkit::graph
