#include <utility>

#include "compiler/emit/emitter.hpp"

// A matrix product on a GPU. The group computes a tile of each factor into local memory, depth first, and
// each thread multiplies its part of them. There are two tiles a factor, so that the next is loaded
// meanwhile.

namespace clkit::compiler {
namespace {

using detail::text;

/// Rows are padded, so that the threads that turn a tile write to different banks.
std::int64_t row_length(const Tiling& side) { return side.tile() + 4; }

}  // namespace

void Emitter::emit_product(const Pass& pass, const std::vector<Result>& results) {
  const AtomId depth = kernel_.nests[pass.nest].variables[0];
  const std::int64_t step = schedule_[depth].tile();
  const std::vector<StagedFactor> factors = schedule_.staged;
  std::vector<std::string> tiles;
  for (const StagedFactor& factor : factors) {
    tiles.push_back(writer_.new_name('s'));
    writer_.prepend(text("local float {}[2][{}] __attribute__((aligned(16)));", tiles.back(),
                         step * row_length(schedule_[factor.side])));
  }
  const auto stage_both = [&](const Ref& start, const std::string& half) {
    return stage(factors[0], depth, start, text("{}[{}]", tiles[0], half)) +
           stage(factors[1], depth, start, text("{}[{}]", tiles[1], half));
  };
  const std::string barrier = "barrier(CLK_LOCAL_MEM_FENCE);";

  const auto [first, end] = bounds(depth);
  const std::string half = writer_.declare(DType::int32, 1, "0").text;
  writer_.line(stage_both(first, "0"));
  writer_.line(barrier);
  open_loop(depth, first, end);
  // The last turn loads a tile in vain, which is cheaper than a branch.
  const std::string next = stage_both(
      define_index(1, tiles_[depth].depth, text("{} + {}", tiles_[depth].text, step)), "1 - " + half);
  for (std::int64_t k = 0; k < step; ++k) {
    const auto part = [&](int which, const Copies& copies) {
      const AtomId side = factors[which].side;
      const Tiling& tiling = schedule_[side];
      const int place = offset(side, copies);
      const std::string address = text("{}[{}] + {} * {} + {}", tiles[which], half, thread_of(side).text,
                                       tiling.piece(), k * row_length(tiling) + place - place % 4);
      const Ref vector =
          writer_.define(DType::float32, 4, writer_.depth(), text("*(local float4*)({})", address));
      return tiling.lanes > 1 ? vector.text : lane_of(vector, place % 4).text;
    };
    for (const Result& result : results) {
      const std::string left = part(0, result.copies);
      writer_.line(text("{} += {} * {};", result.accumulators[0].value.text, left, part(1, result.copies)));
    }
  }
  if (schedule_[depth].steps > 1) writer_.line(text("{}{} = 1 - {}; {}", next, half, half, barrier));
  close_loop(depth);
}

std::string Emitter::stage(const StagedFactor& factor, AtomId depth, const Ref& nominal,
                           const std::string& tile) {
  // The same values under another tiling, so nothing that is known of them may be recalled.
  const AtomId side = factor.side;
  const std::int64_t row = row_length(schedule_[side]);
  const Ref side_start = group_start(side);
  const std::string last = text("{} - {}", signature_.size(kernel_.extent(depth)), schedule_[depth].tile());
  const Ref depth_start = define_index(1, nominal.depth, text("min({}, {})", nominal.text, last));
  const bool is_ragged = kernel_.extent(depth) % schedule_[depth].tile() != 0;
  const auto saved = std::tuple{schedule_, tiles_, std::exchange(tiling_name_, writer_.new_name('#'))};
  schedule_[side] = factor.along_side;
  schedule_[depth] = factor.along_depth;
  const auto within = [&](AtomId variable) {
    return text("{} * {}", thread_of(variable).text, schedule_[variable].lanes);
  };
  tiles_[side] = define_index(1, 0, text("{} + {}", side_start.text, within(side)));
  tiles_[depth] = define_index(1, nominal.depth, text("{} + {}", depth_start.text, within(depth)));

  std::string stores;
  for_each_copy(only(side) | only(depth), {}, [&](const Copies& copies) {
    Ref part = arithmetic_.splat(value(factor.value, copies), 4);
    if (is_ragged) {
      const Ref is_new = arithmetic_.apply(graph::Op::less_equal, DType::boolean,
                                           {nominal, index(Index::of(depth), copies, all_lanes)});
      part = arithmetic_.apply(graph::Op::select, part.dtype, {is_new, part, literal(0, part.dtype)});
    }
    const std::string place = text("{} + {} * {} + {} + {}", tile, within(depth), row, within(side),
                                   offset(depth, copies) * row + offset(side, copies));
    if (schedule_[side].lanes > 1) {
      stores += text("*(local float4*)({}) = {}; ", place, part.text);
      return;
    }
    for (int lane = 0; lane < 4; ++lane)
      stores += text("({})[{}] = {}; ", place, lane * row, lane_of(part, lane).text);
  });
  std::tie(schedule_, tiles_, tiling_name_) = saved;
  return stores;
}

}  // namespace clkit::compiler
