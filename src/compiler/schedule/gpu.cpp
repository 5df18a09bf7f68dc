#include <algorithm>
#include <bit>

#include "compiler/schedule/access.hpp"
#include "compiler/schedule/product.hpp"
#include "compiler/tuning.hpp"

// Neighbouring threads make neighbouring 16-byte accesses. The threads of a row share its passes.

namespace clkit::compiler {
namespace {

namespace gpu = tuning::gpu;

/// The least power of two that reaches `wanted`, but at most `most`.
int threads_for(std::int64_t wanted, int most) {
  return static_cast<int>(std::min<std::uint64_t>(std::bit_ceil<std::uint64_t>(wanted), most));
}

class GpuScheduler {
 public:
  GpuScheduler(const Kernel& kernel, const Target& target)
      : kernel_(kernel),
        target_(target),
        pattern_(access_pattern(kernel, 4)),
        schedule_(base_schedule(kernel, pattern_, gpu::access_bytes / pattern_.element_bytes)),
        largest_group_(
            static_cast<int>(std::bit_floor<unsigned>(std::min(target.max_group_size, gpu::largest_group)))),
        group_size_(std::min(gpu::group_size, largest_group_)) {}

  Schedule run(Splitting splitting) {
    splits_ = splitting == Splitting::allowed && pattern_.can_split;
    if (pattern_.row_lanes) {
      share_across_rows(*pattern_.row_lanes);
    } else {
      share_along_passes();
    }
    // The rest of the group goes to the other row loops, innermost first.
    std::vector<AtomId> rows = kernel_.nests[Kernel::rows].variables;
    std::ranges::reverse(rows);
    for (const AtomId row : rows) {
      if (schedule_[row].threads == 1) give_threads(row, group_size_);
    }
    const std::int64_t row_groups = tile_count(schedule_, kernel_, Kernel::rows);
    cover_nest(schedule_, kernel_, Kernel::rows, row_groups);
    for (const Pass& pass : kernel_.passes)
      cover_nest(schedule_, kernel_, pass.nest, blocks_for(pass, row_groups));
    return schedule_;
  }

 private:
  /// The threads that follow each other in a group take neighbouring rows.
  void share_across_rows(AtomId lanes) {
    schedule_[lanes].is_interleaved = true;
    if (pattern_.reused.size() >= 2 && pattern_.instructions <= 8) {
      tile_product(lanes);
    } else if (pattern_.transposed && kernel_.passes.empty()) {
      unroll(schedule_, kernel_, *pattern_.transposed, schedule_[lanes].lanes);
      give_threads(*pattern_.transposed, gpu::transpose_threads);
      give_threads(lanes, group_size_);
    } else if (longest_pass() <= tuning::short_pass || fills_device()) {
      give_threads(lanes, group_size_);
    } else {
      give_threads(lanes, gpu::warp);
      give_pass_threads(
          threads_for(ceil_divide(longest_pass(), gpu::loads_in_flight), group_size_ / schedule_.group_size));
    }
    for (const auto& [nest, variable] : pattern_.pass_lanes) {
      if (pattern_.instructions <= 32 && kernel_.count(nest) > tuning::short_pass)
        unroll(schedule_, kernel_, kernel_.nests[nest].variables.back(), gpu::loads_in_flight);
    }
  }

  /// Each thread keeps a tile of results, as large as leaves work for the whole device.
  void tile_product(AtomId lanes) {
    const AtomId other = pattern_.reused.back() == lanes ? pattern_.reused.end()[-2] : pattern_.reused.back();
    for (const auto& [variable, copies] : {std::pair{other, 4}, {other, 8}, {lanes, 2}}) {
      if (fills_device() && pattern_.reductions == 1) unroll(schedule_, kernel_, variable, copies);
    }
    give_threads(lanes, 16);
    if (!fills_device())
      give_pass_threads(threads_for(ceil_divide(longest_pass(), 16), group_size_ / schedule_.group_size));
    give_threads(other, group_size_);
  }

  /// The threads that follow each other in a group take neighbouring parts of one row.
  void share_along_passes() {
    const int loads = pattern_.instructions <= 64 ? gpu::loads_in_flight : 1;
    std::int64_t vectors = 1;
    for (const auto& [nest, variable] : pattern_.pass_lanes) {
      vectors = std::max(vectors, ceil_divide(kernel_.extent(variable), schedule_[variable].lanes));
    }
    // A row that is read again, or that is all there is to do, is worth a larger group.
    const bool is_lone = kernel_.count(Kernel::rows) < target_.compute_units && !splits_;
    const int threads = threads_for(ceil_divide(vectors, loads),
                                    kernel_.passes.size() > 1 || is_lone ? largest_group_ : group_size_);
    group_size_ = std::max(group_size_, threads);
    for (const auto& [nest, variable] : pattern_.pass_lanes) {
      Tiling& tiling = schedule_[variable];
      tiling.threads = threads;
      tiling.is_interleaved = true;
      tiling.copies = static_cast<int>(
          std::min<std::int64_t>(ceil_divide(kernel_.extent(variable), tiling.tile()), loads));
    }
    schedule_.group_size = threads;
  }

  void give_threads(AtomId variable, int most) {
    Tiling& tiling = schedule_[variable];
    tiling.threads = threads_for(ceil_divide(kernel_.extent(variable), tiling.tile()),
                                 std::min(most, group_size_ / schedule_.group_size));
    tiling.thread_stride = schedule_.group_size;
    schedule_.group_size *= tiling.threads;
  }

  /// Every pass has the same threads, on its longest loop.
  void give_pass_threads(int threads) {
    for (const auto& [nest, unused] : pattern_.pass_lanes) {
      const auto extent = [&](AtomId variable) { return kernel_.extent(variable); };
      Tiling& tiling = schedule_[std::ranges::max(kernel_.nests[nest].variables, {}, extent)];
      tiling.threads = threads;
      tiling.thread_stride = schedule_.group_size;
    }
    schedule_.group_size *= threads;
  }

  [[nodiscard]] std::int64_t blocks_for(const Pass& pass, std::int64_t row_groups) const {
    // A second launch pays only where it saves many steps.
    constexpr std::int64_t least_steps = 8;
    const std::int64_t steps = tile_count(schedule_, kernel_, pass.nest);
    const std::int64_t blocks = gpu::groups_per_unit * target_.compute_units / row_groups;
    if (!splits_ || steps <= least_steps ||
        row_groups * schedule_.group_size >= gpu::threads_per_unit * target_.compute_units)
      return 1;
    // Partial results must stay small beside what they are made from.
    return std::min(blocks, ceil_divide(steps, pattern_.row_lanes ? least_steps / 2 : 1));
  }

  [[nodiscard]] bool fills_device() const {
    return tile_count(schedule_, kernel_, Kernel::rows) * schedule_.group_size >=
           gpu::threads_per_unit * target_.compute_units;
  }

  [[nodiscard]] std::int64_t longest_pass() const {
    std::int64_t longest = 1;
    for (const Pass& pass : kernel_.passes) longest = std::max(longest, kernel_.count(pass.nest));
    return longest;
  }

  const Kernel& kernel_;
  const Target& target_;
  AccessPattern pattern_;
  Schedule schedule_;
  int largest_group_;
  int group_size_;
  bool splits_ = false;
};

}  // namespace

Schedule gpu_schedule(const Kernel& kernel, const Target& target, Splitting splitting) {
  if (std::optional<Schedule> staged = product_schedule(kernel, target, splitting)) return *staged;
  return GpuScheduler{kernel, target}.run(splitting);
}

}  // namespace clkit::compiler
