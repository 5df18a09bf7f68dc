#include <clkit/error.hpp>
#include <clkit/tensor/tree.hpp>

#include <algorithm>

#include "support/format.hpp"

namespace clkit::detail {

std::vector<const std::string*> sorted(std::vector<const std::string*> keys) {
  std::ranges::sort(keys, {}, [](const std::string* key) -> const std::string& { return *key; });
  return keys;
}

void check_same_structure(std::string_view call, const Flat& a, const Flat& b) {
  if (a.structure == b.structure && a.leaves.size() == b.leaves.size()) return;
  throw ShapeError(text("{}: the trees differ: {} tensors in ( {}), and {} in ( {})", call, a.leaves.size(),
                        a.structure, b.leaves.size(), b.structure));
}

void check_leaf_count(std::size_t wanted, std::size_t given) {
  if (wanted != given)
    throw ShapeError(text("tree_unflatten: the tree has {} tensors, not {}", wanted, given));
}

}  // namespace clkit::detail
