#pragma once

#include <array>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace clkit::detail {

/// A list whose first `N` items need no allocation. Every op makes and copies several.
template <class T, int N>
class SmallList {
 public:
  constexpr SmallList() noexcept : items_(room_.items.data()) {
    if constexpr (is_tiny) room_.items = {};
  }
  SmallList(std::initializer_list<T> items) : SmallList(items.begin(), items.size()) {}
  SmallList(const T* items, std::size_t count) : SmallList() {
    if (!is_tiny || count > N) {
      for (const T& item : std::span{items, count}) emplace_back(item);
    } else {
      for (std::size_t i = 0; i < count; ++i) room_.items[i] = items[i];
      size_ = static_cast<int>(count);
    }
  }
  SmallList(const SmallList& other) : SmallList() {
    if (!copy_whole(other)) copy_each(other);
  }
  SmallList(SmallList&& other) noexcept : SmallList() {
    if (!copy_whole(other)) take(other);
  }
  SmallList& operator=(SmallList other) noexcept {
    release();
    take(other);
    return *this;
  }
  constexpr ~SmallList() { release(); }

  /// Makes an item in place. The arguments must not refer into this list.
  template <class... Args>
  void emplace_back(Args&&... arguments) {
    if (size_ == capacity_) [[unlikely]]
      grow();
    std::construct_at(end(), std::forward<Args>(arguments)...);
    ++size_;
  }

  void push_back(T item) { emplace_back(std::move(item)); }

  /// Drops the items from `size` on.
  constexpr void truncate(int size) noexcept {
    std::destroy(items_ + size, items_ + size_);
    size_ = size;
  }

  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] int size() const noexcept { return size_; }
  [[nodiscard]] const T* begin() const noexcept { return items_; }
  [[nodiscard]] const T* end() const noexcept { return items_ + size_; }
  [[nodiscard]] T* begin() noexcept { return items_; }
  [[nodiscard]] T* end() noexcept { return items_ + size_; }
  [[nodiscard]] const T& operator[](std::ptrdiff_t i) const noexcept { return items_[i]; }
  [[nodiscard]] T& operator[](std::ptrdiff_t i) noexcept { return items_[i]; }

  bool operator==(const SmallList& other) const noexcept {
    bool is_same = size_ == other.size_;
    for (int i = 0; is_same && i < size_; ++i) is_same = items_[i] == other.items_[i];
    return is_same;
  }

 private:
  /// True for shapes and the like, which are quicker to copy whole than item by item.
  static constexpr bool is_tiny = std::is_integral_v<T> && N <= 4;

  /// Memory that costs nothing until an item is made in it.
  union Room {
    constexpr Room() noexcept : nothing() {}
    constexpr ~Room() {}  // NOLINT(modernize-use-equals-default): a defaulted one would be deleted

    char nothing;
    std::array<T, N> items;
  };

  [[nodiscard]] constexpr bool is_on_heap() const noexcept { return items_ != room_.items.data(); }

  /// False, having done nothing, unless `other` is tiny and fits its room.
  bool copy_whole(const SmallList& other) noexcept {
    if constexpr (is_tiny) {
      if (other.is_on_heap()) [[unlikely]]
        return false;
      room_.items = other.room_.items;
      size_ = other.size_;
    }
    return is_tiny;
  }

  void copy_each(const SmallList& other) {
    for (const T& item : other) emplace_back(item);
  }

  /// Moves the items of `other` into this list, which is as `release` leaves it.
  void take(SmallList& other) noexcept {
    if (other.is_on_heap()) [[unlikely]] {
      items_ = std::exchange(other.items_, other.room_.items.data());
      capacity_ = std::exchange(other.capacity_, N);
    } else {
      for (int i = 0; i < other.size_; ++i) std::construct_at(items_ + i, std::move(other.items_[i]));
      std::destroy(other.begin(), other.end());
    }
    size_ = std::exchange(other.size_, 0);
  }

  void grow() {
    const int size = size_;
    T* const larger = std::allocator<T>{}.allocate(2 * static_cast<std::size_t>(size));
    std::uninitialized_move_n(items_, size, larger);
    release();
    items_ = larger;
    size_ = size;
    capacity_ = 2 * size;
  }

  constexpr void release() noexcept {
    truncate(0);
    if (is_on_heap()) [[unlikely]] {
      std::allocator<T>{}.deallocate(std::exchange(items_, room_.items.data()),
                                     static_cast<std::size_t>(std::exchange(capacity_, N)));
    }
  }

  Room room_;
  T* items_;
  int size_ = 0;
  int capacity_ = N;
};

}  // namespace clkit::detail
