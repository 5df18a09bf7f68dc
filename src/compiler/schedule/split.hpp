#pragma once

#include "compiler/kernel.hpp"

namespace clkit::compiler {

/// Makes `kernel`, whose one pass is shared among `blocks`, store each block's partial results, and returns
/// the kernel that finishes the work. The partial results go to new arrays, whose types are appended to
/// `arrays`. They are always joined in the same order, so results repeat from run to run.
Kernel split_pass(Kernel& kernel, std::int64_t blocks, std::vector<graph::Type>& arrays);

}  // namespace clkit::compiler
