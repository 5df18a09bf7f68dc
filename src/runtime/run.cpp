#include "runtime/run.hpp"

#include <clkit/error.hpp>

#include "runtime/calls.hpp"

namespace clkit::runtime {
namespace {

using compiler::Argument;

/// One run of a plan.
class Run {
 public:
  Run(const DevicePtr& device, std::string_view call, const Executable& executable,
      std::span<const StoragePtr> inputs, std::span<const Scalar> scalars)
      : device_(device), call_(call), executable_(executable), inputs_(inputs), scalars_(scalars) {}

  StorageList outputs() {
    const compiler::Plan& plan = executable_.plan;

    for (const std::size_t bytes : plan.allocations)
      allocated_.push_back(std::make_shared<Storage>(device_, call_, bytes));

    before_ = device_->timeline.before_queueing(plan.launches.size() + plan.calls.size());

    for (const StoragePtr& input : inputs_) provenance_.inherit(*input);
    plan.for_each_step([&](const compiler::Launch& each) { launch(each); },
                       [&](std::size_t number) { call(number); });
    provenance_.window = device_->timeline.after_queueing(before_, *program_);
    for (const compiler::IndexCheck& check : plan.checks) {
      storage(check.buffer)->provenance.window = provenance_.window;
      provenance_.verdicts.push_back(std::make_shared<Verdict>(check, storage(check.buffer)));
    }

    StorageList outputs;
    for (const auto& [buffer, bytes] : plan.outputs) {
      const StoragePtr& output = stamped(buffer);
      // A result must not change with the application's memory.
      if (output->is_shared()) {
        outputs.push_back(output->copy(call_, bytes));
      } else if (plan.outputs.size() == 1 && buffer >= plan.input_count) {
        outputs.push_back(std::move(allocated_[buffer - plan.input_count]));
      } else {
        outputs.push_back(output);
      }
    }
    return outputs;
  }

 private:
  void launch(const compiler::Launch& launch) {
    KernelArgs arguments;
    for (const auto& [kind, dtype, value] : launch.arguments) {
      if (kind == Argument::Kind::buffer) {
        arguments.emplace_back(storage(value)->buffer());
      } else {
        add_number(arguments, kind == Argument::Kind::scalar ? rounded(scalars_[value], dtype) : value,
                   dtype);
      }
    }
    if (launch.groups > 1) device_->spreader.before_launch(device_->queue, device_->timeline, before_);
    const NDRange range{WorkSize{launch.groups * launch.group_size}, WorkSize{launch.group_size}};
    device_->launch(executable_.program->kernels[launch.kernel], range, arguments, launch.bytes_moved);
  }

  void call(std::size_t number) {
    const compiler::Call& call = executable_.plan.calls[number];
    const Callee& callee = executable_.callees[number];
    if (callee.program) program_ = &callee.program;
    provenance_.window = device_->timeline.after_queueing(before_, executable_.program);
    std::vector<StoragePtr> operands;
    operands.reserve(call.operands.size());
    for (const int buffer : call.operands) operands.push_back(stamped(buffer));

    const std::vector<StoragePtr> results =
        run_call(device_, call_, call, callee, std::move(operands), scalars_);
    for (const auto& [result, buffer] : call.results) {
      provenance_.inherit(*results[result]);
      allocated_[buffer - executable_.plan.input_count] = results[result];
    }
  }

  [[nodiscard]] Scalar rounded(const Scalar& number, DType dtype) const {
    if (dtype == DType::float32) return number;  // `add_number` rounds it
    if (!number.fits(dtype))
      throw RangeError(detail::text("{}: {} does not fit {}", call_, to_string(number), to_string(dtype)));
    return number.rounded_to(dtype);
  }

  [[nodiscard]] const StoragePtr& storage(std::int64_t buffer) const {
    const int input_count = executable_.plan.input_count;
    return buffer < input_count ? inputs_[buffer] : allocated_[buffer - input_count];
  }

  /// A buffer that leaves the plan, with the doubts that there are about it so far.
  [[nodiscard]] const StoragePtr& stamped(int buffer) const {
    if (buffer >= executable_.plan.input_count) {
      storage(buffer)->provenance = provenance_;
      storage(buffer)->provenance.program = *program_;
    }
    return storage(buffer);
  }

  const DevicePtr& device_;
  std::string_view call_;
  const Executable& executable_;
  std::span<const StoragePtr> inputs_;
  std::span<const Scalar> scalars_;
  StorageList allocated_;
  std::uint64_t before_ = 0;
  Provenance provenance_;
  /// The kernels to name if the run fails.
  const std::shared_ptr<const Program>* program_ = &executable_.program;
};

}  // namespace

void add_number(KernelArgs& arguments, const Scalar& number, DType dtype) {
  if (dtype == DType::float64) {
    arguments.emplace_back(number.to_double());
  } else if (is_floating(dtype)) {
    arguments.emplace_back(static_cast<float>(number.to_double()));
  } else if (dtype == DType::int64) {
    arguments.emplace_back(number.bits());
  } else if (dtype == DType::uint64) {
    arguments.emplace_back(static_cast<std::uint64_t>(number.bits()));
  } else if (is_unsigned_integer(dtype)) {
    arguments.emplace_back(static_cast<std::uint32_t>(number.bits()));
  } else {
    arguments.emplace_back(static_cast<std::int32_t>(number.bits()));
  }
}

StorageList run(const DevicePtr& device, std::string_view call, const Executable& executable,
                std::span<const StoragePtr> inputs, std::span<const Scalar> scalars) {
  return Run{device, call, executable, inputs, scalars}.outputs();
}

}  // namespace clkit::runtime
