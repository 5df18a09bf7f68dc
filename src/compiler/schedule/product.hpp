#pragma once

#include "compiler/schedule/schedule.hpp"

namespace clkit::compiler {

/// A GPU schedule that stages the factors of a matrix product in local memory, if the kernel's one pass is
/// such a product and is large enough to fill the tiles.
std::optional<Schedule> product_schedule(const Kernel& kernel, const Target& target, Splitting splitting);

}  // namespace clkit::compiler
