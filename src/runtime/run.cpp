#include "runtime/run.hpp"

#include <clkit/error.hpp>

#include <array>
#include <memory_resource>

namespace clkit::runtime {
namespace {

using compiler::Argument;

/// A number as the register type of `dtype`, which is at least 32 bits wide.
KernelArg number_argument(const Scalar& number, DType dtype) {
  if (dtype == DType::float64) return number.to_double();
  if (is_floating(dtype)) return static_cast<float>(number.to_double());
  if (dtype == DType::int64) return number.bits();
  if (dtype == DType::uint64) return static_cast<std::uint64_t>(number.bits());
  if (is_unsigned_integer(dtype)) return static_cast<std::uint32_t>(number.bits());
  return static_cast<std::int32_t>(number.bits());
}

KernelArg scalar_argument(std::string_view call, const Scalar& number, DType dtype) {
  if (!number.fits(dtype))
    throw RangeError(detail::text("{}: {} does not fit {}", call, to_string(number), to_string(dtype)));
  return number_argument(number.rounded_to(dtype), dtype);
}

}  // namespace

std::vector<StoragePtr> run(const DevicePtr& device, std::string_view call, const Executable& executable,
                            std::span<const StoragePtr> inputs, std::span<const Scalar> scalars) {
  const compiler::Plan& plan = executable.plan;
  std::array<std::byte, 2048> scratch;  // a small plan's lists need no heap
  std::pmr::monotonic_buffer_resource arena{scratch.data(), scratch.size()};

  std::pmr::vector<StoragePtr> allocated{&arena};
  allocated.reserve(plan.allocations.size());
  for (const std::size_t bytes : plan.allocations)
    allocated.push_back(std::make_shared<Storage>(device, call, bytes));
  const auto storage = [&](std::int64_t buffer) -> const StoragePtr& {
    return buffer < plan.input_count ? inputs[buffer] : allocated[buffer - plan.input_count];
  };

  Timeline& timeline = device->timeline;
  const std::uint64_t before = timeline.before_queueing(plan.launches.size());
  Provenance provenance{.program = executable.program};
  for (const StoragePtr& input : inputs) provenance.inherit(*input);

  std::pmr::vector<KernelArg> arguments{&arena};
  for (const compiler::Launch& launch : plan.launches) {
    arguments.clear();
    arguments.reserve(launch.arguments.size());
    for (const auto& [kind, dtype, value] : launch.arguments) {
      arguments.push_back(kind == Argument::Kind::buffer   ? storage(value)->buffer()
                          : kind == Argument::Kind::scalar ? scalar_argument(call, scalars[value], dtype)
                                                           : number_argument(value, dtype));
    }
    const CLKernel& kernel = executable.program->kernels[launch.kernel];
    const NDRange range{WorkSize{launch.groups * launch.group_size}, WorkSize{launch.group_size}};
    if (timeline.needs_events()) {
      timeline.watch(kernel(device->queue, range, std::span<const KernelArg>{arguments}));
    } else {
      kernel.launch(device->queue, range, std::span<const KernelArg>{arguments});
    }
    device->kernels_launched.fetch_add(1, std::memory_order_relaxed);
  }
  provenance.window = timeline.after_queueing(before, executable.program);
  for (const compiler::IndexCheck& check : plan.checks) {
    storage(check.buffer)->provenance.window = provenance.window;
    provenance.verdicts.push_back(std::make_shared<Verdict>(check, storage(check.buffer)));
  }

  std::vector<StoragePtr> outputs;
  outputs.reserve(plan.outputs.size());
  for (const auto& [buffer, bytes] : plan.outputs) {
    StoragePtr output = storage(buffer);
    if (buffer >= plan.input_count) output->provenance = provenance;
    // A result must not change with the application's memory.
    outputs.push_back(output->is_shared() ? output->copy(call, bytes) : std::move(output));
  }
  return outputs;
}

}  // namespace clkit::runtime
