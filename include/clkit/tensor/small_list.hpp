#pragma once

#include <array>
#include <initializer_list>
#include <utility>
#include <vector>

namespace clkit::detail {

/// A list of numbers whose first `N` need no allocation. Every op copies several, so it is kept small.
template <class T, int N>
class SmallList {
 public:
  constexpr SmallList() = default;
  SmallList(std::initializer_list<T> items) {
    for (const T item : items) push_back(item);
  }
  SmallList(const SmallList& other)
      : few_(other.few_),
        size_(other.size_),
        many_(other.many_ ? new std::vector<T>(*other.many_) : nullptr) {}
  SmallList(SmallList&& other) noexcept
      : few_(other.few_), size_(std::exchange(other.size_, 0)), many_(std::exchange(other.many_, nullptr)) {}
  SmallList& operator=(SmallList other) noexcept {
    few_ = other.few_;
    size_ = other.size_;
    std::swap(many_, other.many_);
    return *this;
  }
  constexpr ~SmallList() { delete many_; }  // std::unique_ptr would rule out constant Axes

  void push_back(T item) {
    if (!many_ && size_ == N) many_ = new std::vector<T>(few_.begin(), few_.end());
    many_ ? many_->push_back(item) : void(few_[size_] = item);
    ++size_;
  }

  void pop_back() {
    if (many_) many_->pop_back();
    --size_;
  }

  [[nodiscard]] int size() const noexcept { return size_; }
  [[nodiscard]] const T* begin() const noexcept { return many_ ? many_->data() : few_.data(); }
  [[nodiscard]] const T* end() const noexcept { return begin() + size_; }
  [[nodiscard]] T* begin() noexcept { return many_ ? many_->data() : few_.data(); }
  [[nodiscard]] T* end() noexcept { return begin() + size_; }
  [[nodiscard]] T operator[](int i) const noexcept { return begin()[i]; }

  bool operator==(const SmallList& other) const noexcept {
    bool is_same = size_ == other.size_;
    for (int i = 0; is_same && i < size_; ++i) is_same = (*this)[i] == other[i];
    return is_same;
  }

 private:
  std::array<T, N> few_{};
  int size_ = 0;
  std::vector<T>* many_ = nullptr;
};

}  // namespace clkit::detail
