#pragma once

#include <memory>
#include <vector>

namespace clkit::detail {

/// Refers to objects without keeping them alive. Its size stays in proportion to those that still matter.
template <class T>
class WeakList {
 public:
  /// Adds an object. Now and then it drops those that are gone or fail `matters`.
  void add(const std::shared_ptr<T>& object, bool (*matters)(const T&)) {
    if (objects_.size() >= next_sweep_) {
      std::erase_if(objects_, [&](const std::weak_ptr<T>& weak) {
        const std::shared_ptr<T> known = weak.lock();
        return !known || !matters(*known);
      });
      next_sweep_ = 2 * objects_.size() + 16;
    }
    objects_.push_back(object);
  }

  /// The objects that are alive, oldest first.
  [[nodiscard]] std::vector<std::shared_ptr<T>> alive() const {
    std::vector<std::shared_ptr<T>> objects;
    for (const std::weak_ptr<T>& weak : objects_) {
      if (std::shared_ptr<T> object = weak.lock()) objects.push_back(std::move(object));
    }
    return objects;
  }

 private:
  std::vector<std::weak_ptr<T>> objects_;
  std::size_t next_sweep_ = 0;
};

}  // namespace clkit::detail
