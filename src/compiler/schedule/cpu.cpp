#include <algorithm>

#include "compiler/schedule/access.hpp"
#include "compiler/tuning.hpp"

// Work-groups of one item, each with a contiguous chunk of the work, explicit vectors and no barriers.

namespace clkit::compiler {
namespace {

namespace cpu = tuning::cpu;

/// Up to `most` copies of a vector. A short loop is written out whole, so that passes share what they
/// compute; otherwise the count is the one whose last tile repeats the least work.
void unroll_lanes(Schedule& schedule, const Kernel& kernel, AtomId variable, int most) {
  Tiling& tiling = schedule[variable];
  const std::int64_t vectors = ceil_divide(kernel.extent(variable), tiling.lanes);
  if (vectors <= 2 * std::int64_t{most}) {
    tiling.copies = static_cast<int>(vectors);
    tiling.is_interleaved = true;
    return;
  }
  const auto repeated = [&](int copies) { return ceil_divide(vectors, copies) * copies - vectors; };
  tiling.copies = most > 2 && 8 * repeated(most) > vectors && repeated(most - 1) < repeated(most)
                      ? most - 1
                      : std::max(most, 1);
}

/// Fills the vector registers with accumulators that share their loads, or that hide each other's latency.
void tile_cpu_registers(Schedule& schedule, const Kernel& kernel, const AccessPattern& pattern,
                        const Target& target) {
  const int registers = (target.vector_width >= 16 ? 24 : 12) / std::max(pattern.reductions, 1);
  const bool is_light = pattern.instructions <= 32;
  const int copies = is_light ? std::min(cpu::accumulators, registers / 6) : 1;
  const bool has_long_pass = std::ranges::any_of(
      kernel.passes, [&](const Pass& pass) { return kernel.count(pass.nest) > tuning::short_pass; });
  if (pattern.reused.size() >= 2 && is_light) {
    const AtomId inner = pattern.row_lanes.value_or(pattern.reused.back());
    const AtomId outer = pattern.reused.back() == inner ? pattern.reused.end()[-2] : pattern.reused.back();
    unroll(schedule, kernel, inner, copies);
    unroll(schedule, kernel, outer, std::min(registers / schedule[inner].copies, 8));
  } else if (pattern.row_lanes) {
    if (has_long_pass) unroll_lanes(schedule, kernel, *pattern.row_lanes, copies);
  } else {
    for (const auto& [nest, variable] : pattern.pass_lanes) unroll_lanes(schedule, kernel, variable, copies);
    schedule.accumulators = cpu::accumulators;
  }
}

std::int64_t stored_bytes(const Kernel& kernel) {
  std::int64_t bytes = 0;
  for (const Store& store : kernel.stores) {
    bytes += kernel.space.count(kernel.variables_of(store.index)) *
             static_cast<std::int64_t>(size_of(kernel.values[store.value].dtype));
  }
  return bytes;
}

}  // namespace

Schedule cpu_schedule(const Kernel& kernel, const Target& target, Splitting splitting) {
  const AccessPattern pattern = access_pattern(kernel, target.vector_width);
  Schedule schedule = base_schedule(kernel, pattern, target.vector_width);
  if (!kernel.passes.empty()) tile_cpu_registers(schedule, kernel, pattern, target);
  if (pattern.turns > 0 && pattern.row_lanes) unroll(schedule, kernel, *pattern.row_lanes, cpu::accumulators);
  const bool transposes = pattern.transposed && kernel.passes.empty();
  if (transposes) unroll(schedule, kernel, *pattern.transposed, schedule[*pattern.row_lanes].lanes);
  schedule.streams_stores = stored_bytes(kernel) >= target.cache_bytes / 2;

  std::int64_t row_length = 1;
  for (const Pass& pass : kernel.passes) {
    cover_nest(schedule, kernel, pass.nest, 1);
    row_length = std::max(row_length, kernel.count(pass.nest));
  }
  const double work = static_cast<double>(kernel.count(Kernel::rows) * row_length) *
                      (1 + pattern.instructions / 8 + pattern.turns);
  const auto most_tasks = static_cast<double>(cpu::tasks_per_core * target.compute_units);
  std::int64_t tasks =
      static_cast<std::int64_t>(std::clamp(work / static_cast<double>(cpu::least_task), 1.0, most_tasks));

  if (splitting == Splitting::allowed && pattern.can_split) {
    const NestId nest = kernel.passes[0].nest;
    const std::int64_t row_tiles = tile_count(schedule, kernel, Kernel::rows);
    std::int64_t blocks = row_tiles < tasks / 2 ? tasks : 1;
    // Walking down a few columns of a wide array defeats the prefetcher, so a block takes a band of whole
    // rows.
    const bool walks_down = pattern.row_lanes && pattern.reused.empty() && row_tiles > 2;
    if (walks_down && tasks > 1) blocks = row_length / cpu::column_streams;
    cover_nest(schedule, kernel, nest, blocks);
    tasks = ceil_divide(tasks, schedule.blocks(kernel.variables_of(nest)));
  }
  cover_nest(schedule, kernel, Kernel::rows, tasks);
  // A product takes one strip of columns down many rows, so that the strip stays in the cache.
  const bool keeps_strips =
      pattern.reused.size() >= 2 && pattern.row_lanes && tasks > 1 && row_length > cpu::column_streams;
  if (keeps_strips) {
    const AtomId across = *pattern.row_lanes;
    const std::int64_t strips = ceil_divide(kernel.extent(across), schedule[across].tile());
    cover_nest(schedule, kernel, Kernel::rows, ceil_divide(tasks, strips));
    schedule[across].cover(kernel.extent(across), strips);
  }
  if (transposes) {
    for (const AtomId side : {*pattern.transposed, *pattern.row_lanes}) {
      schedule[side].cover(kernel.extent(side), ceil_divide(kernel.extent(side), cpu::transpose_block));
    }
  }
  return schedule;
}

}  // namespace clkit::compiler
