#include "compiler/algorithms/scatter.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/algorithms/sort.hpp"
#include "compiler/algorithms/tuning.hpp"
#include "scatter.cl.hpp"
#include "scatter_atomic_gpu.cl.hpp"

namespace clkit::compiler {
namespace {

/// Picks the kernels for one scatter, and launches them.
class Scatter {
 public:
  Scatter(PlanBuilder& builder, const Target& target, const ScatterJob& job)
      : builder_(builder),
        target_(target),
        job_(job),
        dtype_(wrapping_dtype(builder.arrays[job.output].dtype)),
        columns_(builder.arrays[job.indices].shape.count() == job.lines.count() ? job.lines.inner : 1),
        target_dtype_(std::in_range<std::uint32_t>(job.extent * columns_) ? DType::uint32 : DType::uint64),
        kernels_(kernels_of(usual_group_size(target))) {}

  /// Cores share out the lines. Where updates far outnumber their targets, they share out those too.
  void on_cpu() {
    const auto [outer, length, inner] = job_.lines;
    const std::int64_t width = std::max(parts_of(inner, parts_of(target_.compute_units, outer)),
                                        std::min(inner, tuning::scatter::cpu_strip));
    const std::int64_t lines = outer * parts_of(inner, width);
    const std::int64_t for_accuracy =
        length / std::max(tuning::scatter::least_part, job_.extent * tuning::scatter::updates_per_element);
    const std::int64_t for_speed = std::min(
        {target_.compute_units / lines, length / job_.extent, length * width / tuning::cpu::least_task});
    const std::int64_t span = parts_of(length, std::max({for_accuracy, for_speed, std::int64_t{1}}));
    const std::int64_t parts = parts_of(length, span);
    if (parts == 1) {
      copy_base();
      in_order(job_.output, span, width);
      return;
    }
    const ArrayId partial = builder_.scratch(dtype_, parts * output_count());
    in_order(partial, span, width);
    add_parts(partial, parts);
  }

  /// A thread walks along each line, unless that would be a long walk.
  void on_gpu() {
    const auto [outer, length, inner] = job_.lines;
    // Neighbouring threads share their accesses only if they walk down neighbouring columns.
    const bool streams = outer * inner >= target_.compute_units * std::int64_t{tuning::gpu::group_size} &&
                         inner >= tuning::scatter::gpu_least_columns;
    // A sort moves each index once, however many columns share it.
    const bool has_few_windows =
        windows() * (inner / columns_) <= tuning::scatter::most_windows(suits_atomics());
    if (length <= (streams ? tuning::scatter::gpu_long_walk : tuning::scatter::gpu_short_walk)) {
      copy_base();
      in_order(job_.output, length, 1);
    } else if (has_few_windows && length * inner >= windows() * bins() * tuning::scatter::updates_per_bin) {
      in_bins();
    } else if (suits_atomics()) {
      by_atomics();
    } else {
      copy_base();
      by_sorting();
    }
  }

 private:
  [[nodiscard]] std::int64_t output_count() const {
    return job_.lines.outer * job_.extent * job_.lines.inner;
  }

  [[nodiscard]] Template kernels_of(int group_size, std::string_view more = {}) const {
    Template kernels{builder_, target_, {kernels::scatter, more}, group_size};
    kernels.define("T", dtype_);
    kernels.define("Index", builder_.arrays[job_.indices].dtype);
    kernels.define("Target", target_dtype_);
    kernels.define("SHARES_INDICES", columns_ == 1);
    kernels.define("IDENTITY", "((T)-0.0f)");
    kernels.define("BLOCK", tuning::summation_block);
    kernels.define("RUN", tuning::scatter::gpu_run);
    kernels.define("BASE_IS_NUMBER", builder_.arrays[job_.base].shape.count() == 1);
    return kernels;
  }

  void add_parts(ArrayId partial, std::int64_t parts) {
    kernels_.launch_items("add_parts", {job_.base, partial, job_.output},
                          {job_.extent * job_.lines.inner, parts}, output_count(), parts);
  }

  void copy_base() { kernels_.launch_items("copy_base", {job_.base, job_.output}, {}, output_count(), 1); }

  void in_order(ArrayId output, std::int64_t span, std::int64_t width) {
    const auto [outer, length, inner] = job_.lines;
    kernels_.launch_items("scatter_in_order", {job_.indices, job_.updates, output},
                          {length, job_.extent, inner, span, width},
                          outer * parts_of(length, span) * parts_of(inner, width), span * width);
  }

  /// The targets that one group has room for.
  [[nodiscard]] std::int64_t bins() const {
    const std::int64_t wanted = power_of_two_from(job_.extent * job_.lines.inner);
    return std::clamp(wanted, tuning::scatter::least_bins, tuning::scatter::most_bins(size_of(dtype_)));
  }

  /// How many times the updates must be read for each target to have a bin in local memory.
  [[nodiscard]] std::int64_t windows() const { return parts_of(job_.extent * job_.lines.inner, bins()); }

  void in_bins() {
    const auto [outer, length, inner] = job_.lines;
    const std::int64_t groups_per_unit =
        tuning::scatter::groups_per_unit * tuning::scatter::most_bins(size_of(dtype_)) / bins();
    const std::int64_t wanted = parts_of(target_.compute_units * groups_per_unit, outer * windows());
    const std::int64_t span =
        std::clamp(parts_of(length, wanted), parts_of(tuning::scatter::least_binned, inner),
                   parts_of(tuning::scatter::most_binned, inner));
    const std::int64_t parts = parts_of(length, span);
    const ArrayId partial = builder_.scratch(dtype_, parts * output_count());
    Template kernels = kernels_of(std::min(tuning::scatter::bin_group, target_.max_group_size));
    kernels.define("BINS", bins());
    kernels.define("INNER", inner);
    kernels.define("IN_FLIGHT", tuning::scatter::binned_in_flight);
    kernels.launch("scatter_in_bins", {job_.indices, job_.updates, partial}, {length, job_.extent, span},
                   outer * parts * windows());
    if (parts <= tuning::scatter::gpu_short_walk) {
      add_parts(partial, parts);
    } else {
      kernels.launch("add_many_parts", {job_.base, partial, job_.output}, {job_.extent * inner, parts},
                     output_count());
    }
  }

  /// Atomics take time for each update and each target, and a sort for each index. A 64-bit sum is too short
  /// for doubles.
  [[nodiscard]] bool suits_atomics() const {
    const std::int64_t work = job_.lines.count() + tuning::scatter::atomics_per_target * output_count();
    const std::int64_t indices = builder_.arrays[job_.indices].shape.count();
    return dtype_ != DType::float64 && std::in_range<std::int32_t>(work) &&
           job_.extent * job_.lines.inner <= tuning::scatter::cached_targets &&
           work <= tuning::scatter::atomics_per_index * indices + tuning::scatter::atomics_per_sort;
  }

  void by_atomics() {
    const bool is_float = is_floating(dtype_);
    const ArrayId sums = builder_.scratch(DType::uint64, output_count());
    const ArrayId tops = is_float ? builder_.scratch(DType::uint32, output_count()) : sums;
    const int group = usual_group_size(target_);
    Template kernels = kernels_of(group, kernels::scatter_atomic_gpu);
    kernels.define("IS_FLOAT", is_float);
    kernels.define("SLOTS", tuning::scatter::atomic_slots);

    const std::int64_t count = job_.lines.count();
    const std::int64_t batch =
        std::min(parts_of(count, target_.compute_units * tuning::gpu::threads_per_unit),
                 tuning::scatter::atomic_batch);
    const auto merge_updates = [&](bool finds_tops) {
      kernels.define("FINDS_TOPS", finds_tops);
      kernels.launch("merge_updates", {job_.indices, job_.updates, tops, sums},
                     {job_.lines.length, job_.extent, job_.lines.inner, count, batch},
                     parts_of(count, batch * group));
    };
    kernels.define("FINDS_TOPS", false);
    kernels.launch_items("clear_sums", {tops, sums}, {}, output_count(), 1);
    if (is_float) merge_updates(true);
    merge_updates(false);
    kernels.launch_items("add_sums", {job_.base, tops, sums, job_.output}, {job_.lines.length},
                         output_count(), 1);
  }

  void by_sorting() {
    // Columns with indices of their own count as one longer line.
    Lines lines{job_.lines.outer, job_.lines.length * columns_, job_.lines.inner / columns_};
    const std::int64_t extent = job_.extent * columns_;
    const std::int64_t count = lines.outer * lines.length;
    const ArrayId unsorted = builder_.scratch(target_dtype_, count);
    kernels_.launch_items("number_targets", {job_.indices, unsorted}, {job_.extent, columns_}, count, 1);

    ArrayId targets = builder_.scratch(target_dtype_, count);
    const ArrayId order = builder_.scratch(DType::int64, count);
    add_sort(builder_, target_,
             {.input = unsorted,
              .rows = lines.outer,
              .length = lines.length,
              .bits = std::bit_width(static_cast<std::uint64_t>(extent)),
              .sorted = targets,
              .order = order});

    for (ArrayId updates = job_.updates; lines.length > 1;) {
      const Lines rest{lines.outer, parts_of(lines.length, tuning::scatter::gpu_run), lines.inner};
      const ArrayId rest_targets = builder_.scratch(target_dtype_, rest.outer * rest.length);
      const ArrayId rest_updates = builder_.scratch(dtype_, rest.count());
      const bool is_shuffled = updates == job_.updates;
      kernels_.launch_items("add_runs", {targets, order, updates, job_.output, rest_targets, rest_updates},
                            {lines.length, extent, lines.inner, is_shuffled ? 1 : 0}, rest.count(),
                            tuning::scatter::gpu_run);
      targets = rest_targets;
      updates = rest_updates;
      lines = rest;
    }
  }

  PlanBuilder& builder_;
  const Target& target_;
  const ScatterJob& job_;
  DType dtype_;
  /// The columns of the indices.
  std::int64_t columns_;
  DType target_dtype_;
  Template kernels_;
};

}  // namespace

void add_scatter(PlanBuilder& builder, const Target& target, const ScatterJob& job) {
  Scatter scatter{builder, target, job};
  if (target.style == Target::Style::cpu) {
    scatter.on_cpu();
  } else {
    scatter.on_gpu();
  }
}

}  // namespace clkit::compiler
