#pragma once

#include <memory>
#include <vector>

namespace clkit::detail {

/// Refers to objects without keeping them alive. Its size stays in proportion to those that still matter.
template <class T>
class WeakList {
 public:
  /// An object that fails `matters` once is forgotten.
  explicit WeakList(bool (*matters)(const T&)) : matters_(matters) {}

  void add(const std::shared_ptr<T>& object) {
    if (objects_.size() >= next_sweep_) sweep();
    objects_.push_back(object);
  }

  /// The objects that still matter, oldest first. Some may be gone by the time they are locked.
  [[nodiscard]] std::vector<std::weak_ptr<T>> snapshot() {
    sweep();
    return objects_;
  }

 private:
  void sweep() {
    std::erase_if(objects_, [&](const std::weak_ptr<T>& weak) {
      const std::shared_ptr<T> known = weak.lock();
      return !known || !matters_(*known);
    });
    next_sweep_ = 2 * objects_.size() + 16;
  }

  bool (*matters_)(const T&);
  std::vector<std::weak_ptr<T>> objects_;
  std::size_t next_sweep_ = 0;
};

}  // namespace clkit::detail
