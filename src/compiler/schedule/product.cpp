#include "compiler/schedule/product.hpp"

#include <algorithm>
#include <bit>

#include "compiler/schedule/access.hpp"
#include "compiler/tuning.hpp"

namespace clkit::compiler {
namespace {

constexpr int vector_length = 4;
constexpr int threads_per_side = 16;
constexpr int product_group_size = threads_per_side * threads_per_side;

/// The factors of the kernel's one sum, each with a row variable that only it depends on. The later is last.
std::optional<std::array<StagedFactor, 2>> find_factors(const Kernel& kernel) {
  if (kernel.passes.size() != 1) return std::nullopt;
  const Pass& pass = kernel.passes[0];
  if (pass.reductions.size() != 1 || !pass.stores.empty() || kernel.nests[pass.nest].variables.size() != 1)
    return std::nullopt;
  const Value& sum = kernel.values[pass.reductions[0]];
  const Value& term = kernel.behind_views(sum.operands[0]);
  if (sum.op != graph::Op::sum || term.op != graph::Op::multiply || term.dtype != DType::float32)
    return std::nullopt;

  std::array<StagedFactor, 2> factors{{{term.operands[0]}, {term.operands[1]}}};
  for (int i = 0; i < 2; ++i) {
    const VariableSet own = kernel.values[term.operands[i]].variables &
                            ~kernel.values[term.operands[1 - i]].variables &
                            kernel.variables_of(Kernel::rows);
    if (own == 0) return std::nullopt;
    factors[i].side = members(own).back();
  }
  std::ranges::sort(factors, {}, &StagedFactor::side);
  return factors;
}

/// How a group computes a factor's tile: with vectors and neighbouring threads along its loads.
void share_staging(StagedFactor& factor, const Kernel& kernel, int side_tile, int depth_tile) {
  const VariableSet variables = kernel.values[factor.value].variables;
  const bool runs_along_side = std::ranges::any_of(kernel.live, [&](ValueId id) {
    const Value& value = kernel.values[id];
    return value.op == graph::Op::input && value.variables == variables &&
           stride_of(kernel, value.index, factor.side) == Stride::unit;
  });
  const int inner_tile = runs_along_side ? side_tile : depth_tile;
  const int inner_threads = inner_tile / vector_length;
  const int outer_threads = product_group_size / inner_threads;
  const Tiling inner{
      .lanes = vector_length, .threads = inner_threads, .is_interleaved = true, .moves_whole_tile = true};
  const Tiling outer{.copies = side_tile * depth_tile / inner_tile / outer_threads,
                     .threads = outer_threads,
                     .thread_stride = inner_threads,
                     .is_interleaved = true,
                     .moves_whole_tile = true};
  factor.along_side = runs_along_side ? inner : outer;
  factor.along_depth = runs_along_side ? outer : inner;
}

}  // namespace

std::optional<Schedule> product_schedule(const Kernel& kernel, const Target& target, Splitting splitting) {
  std::optional<std::array<StagedFactor, 2>> factors = find_factors(kernel);
  if (!factors || target.max_group_size < product_group_size) return std::nullopt;
  const AtomId down = (*factors)[0].side;
  const AtomId across = (*factors)[1].side;
  const NestId nest = kernel.passes[0].nest;
  const AtomId depth = kernel.nests[nest].variables[0];
  constexpr int small_side = threads_per_side * vector_length;
  constexpr int large_side = 2 * small_side;
  if (std::min(kernel.extent(down), kernel.extent(across)) < small_side || kernel.extent(depth) < 16)
    return std::nullopt;

  // A tile doubles along each side that has room, while the tiles still fill the device.
  Schedule schedule = base_schedule(kernel, {}, 1);
  for (const AtomId row : kernel.nests[Kernel::rows].variables) schedule[row] = {};
  schedule[across] = {
      .lanes = vector_length, .threads = threads_per_side, .is_interleaved = true, .moves_whole_tile = true};
  schedule[down] = {.copies = vector_length,
                    .threads = threads_per_side,
                    .thread_stride = threads_per_side,
                    .moves_whole_tile = true};
  for (const AtomId side : {down, across}) {
    const bool has_tiles = tile_count(schedule, kernel, Kernel::rows) >=
                           tuning::gpu::product_groups_per_unit * target.compute_units;
    if (has_tiles && kernel.extent(side) >= large_side) schedule[side].copies *= 2;
  }
  // Each factor has two tiles of floats in local memory.
  const bool is_largest = schedule[down].tile() > small_side && schedule[across].tile() > small_side;
  const int depth_tile = is_largest && target.local_bytes < 2 * 2 * 16 * (large_side + 4) * 4 ? 8 : 16;
  schedule[depth] = {.copies = depth_tile, .moves_whole_tile = true};
  schedule.group_size = product_group_size;

  const std::int64_t groups = tile_count(schedule, kernel, Kernel::rows);
  cover_nest(schedule, kernel, Kernel::rows, groups);
  // Partial results must stay under half the size of the factors.
  std::int64_t factor_elements = 0;
  for (const StagedFactor& factor : *factors)
    factor_elements += kernel.space.count(kernel.values[factor.value].variables);
  const std::int64_t blocks = std::min({tuning::gpu::product_groups_per_unit * target.compute_units / groups,
                                        kernel.extent(depth) / tuning::gpu::least_product_depth,
                                        factor_elements / 2 / kernel.count(Kernel::rows)});
  cover_nest(schedule, kernel, nest, splitting == Splitting::allowed ? blocks : 1);
  for (StagedFactor& factor : *factors)
    share_staging(factor, kernel, static_cast<int>(schedule[factor.side].tile()), depth_tile);
  schedule.staged.assign(factors->begin(), factors->end());
  return schedule;
}

}  // namespace clkit::compiler
