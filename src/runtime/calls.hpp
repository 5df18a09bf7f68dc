#pragma once

#include "runtime/storage.hpp"

namespace clkit::runtime {

/// Runs a loop, a branch or a user's kernel, and returns its results. They share no storage with anything
/// else.
std::vector<StoragePtr> run_call(const DevicePtr& device, std::string_view name, const compiler::Call& call,
                                 const Callee& callee, std::vector<StoragePtr> operands,
                                 std::span<const Scalar> scalars);

}  // namespace clkit::runtime
