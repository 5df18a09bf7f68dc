#include "compiler/algorithms/template.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "compiler/algorithms/tuning.hpp"
#include "work_items.cl.hpp"

namespace clkit::compiler {
namespace {

/// Removes and returns the text up to the first `end`, which is included.
std::string_view cut_through(std::string_view& source, std::string_view end) {
  const std::string_view head = source.substr(0, std::min(source.find(end), source.size()) + end.size());
  source.remove_prefix(head.size());
  return head;
}

/// The function that a line declares: the word before the first parenthesis.
std::string_view function_name(std::string_view line) {
  const std::string_view head = line.substr(0, line.find('('));
  return head.substr(head.rfind(' ') + 1);
}

/// One kernel of `source`, between the rest of the source and the end of its macros.
EmittedKernel extract_kernel(std::string_view source, std::string_view name) {
  EmittedKernel kernel;
  while (!source.empty()) {
    if (source.starts_with("kernel void ")) {
      const std::string_view text = cut_through(source, "\n}\n");
      if (function_name(text) == name) kernel.text = text.substr(text.find('('));
      continue;
    }
    std::string_view line = cut_through(source, "\n");
    if (line.starts_with("//") || line == "\n") continue;
    if (line.starts_with("static ")) {
      kernel.before += detail::text("#define {0} JOIN({0}_, KERNEL_NUMBER)\n", function_name(line));
      kernel.after += detail::text("#undef {}\n", function_name(line));
    }
    kernel.before += line;
    if (line.starts_with("#define ")) {
      cut_through(line, " ");
      kernel.after += detail::text("#undef {}\n", line.substr(0, line.find_first_of(" (\n")));
    }
  }
  return kernel;
}

}  // namespace

Lines Lines::along(const Shape& shape, int axis) {
  const std::int64_t inner = graph::stride(shape, axis);
  return {shape.count() / shape[axis] / inner, shape[axis], inner};
}

DType unsigned_dtype(std::size_t bytes) {
  return std::array{DType::uint8, DType::uint16, DType::uint32, DType::uint64}.at(std::countr_zero(bytes));
}

DType wrapping_dtype(DType dtype) { return is_floating(dtype) ? dtype : unsigned_dtype(size_of(dtype)); }

int usual_group_size(const Target& target) {
  if (target.style == Target::Style::cpu) return 1;
  return static_cast<int>(std::bit_floor<unsigned>(std::min(tuning::gpu::group_size, target.max_group_size)));
}

Template::Template(PlanBuilder& builder, const Target& target, std::initializer_list<std::string_view> files,
                   int group_size)
    : builder_(builder), target_(target), source_(kernels::work_items), group_size_(group_size) {
  for (const std::string_view file : files) source_ += file;
  define("GROUP", group_size);
}

void Template::define(std::string_view name, DType dtype) { macros_[name] = memory_type(dtype); }

void Template::launch(std::string_view kernel, const Arrays& arrays, const Numbers& numbers,
                      std::int64_t groups) const {
  std::string source;
  for (const auto& [name, value] : macros_) source += detail::text("#define {} {}\n", name, value);
  EmittedKernel emitted = extract_kernel(source + source_, kernel);
  for (const ArrayId array : arrays)
    emitted.arguments.push_back({Argument::Kind::buffer, builder_.arrays[array].dtype, array});
  for (const std::int64_t number : numbers)
    emitted.arguments.push_back({Argument::Kind::size, DType::int64, number});
  builder_.launch(std::string{kernel}, emitted, groups, group_size_);
}

void Template::launch_items(std::string_view kernel, const Arrays& arrays, Numbers numbers,
                            std::int64_t count, std::int64_t elements) const {
  std::int64_t batch = 1;
  if (target_.style == Target::Style::cpu) {
    batch = std::max(parts_of(tuning::cpu::least_task, elements),
                     count / (target_.compute_units * tuning::cpu::tasks_per_core));
  } else if (elements == 1 &&
             count > tuning::gpu_batch * target_.compute_units * tuning::gpu::threads_per_unit) {
    batch = tuning::gpu_batch;
  }
  numbers.insert(numbers.end(), {count, batch});
  launch(kernel, arrays, numbers, parts_of(count, batch * group_size_));
}

}  // namespace clkit::compiler
