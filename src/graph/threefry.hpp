#pragma once

#include <array>

#include "graph/var.hpp"

namespace clkit::graph {

/// The high and the low half of 64 bits, as uint32.
using WordPair = std::array<Var, 2>;

/// Threefry-2x32 with 20 rounds, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).
/// The words of the key broadcast against those of the counter, which have one shape.
WordPair threefry(const WordPair& key, const WordPair& counter);

}  // namespace clkit::graph
