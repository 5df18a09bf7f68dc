#pragma once

#include "runtime/storage.hpp"

namespace clkit::runtime {

using KernelArgs = detail::SmallList<KernelArg, 12>;

/// Adds a number as the register type of `dtype`, which is at least 32 bits wide.
void add_number(KernelArgs& arguments, const Scalar& number, DType dtype);

/// Allocates a plan's buffers, queues its launches and returns its outputs. If it throws, nothing has
/// changed. Errors name `call`.
StorageList run(const DevicePtr& device, std::string_view call, const Executable& executable,
                std::span<const StoragePtr> inputs, std::span<const Scalar> scalars);

}  // namespace clkit::runtime
