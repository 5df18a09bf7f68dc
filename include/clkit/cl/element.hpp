#pragma once

#include <clkit/half.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace clkit {

/// What a buffer can hold: a scalar, an OpenCL vector type such as cl_float4, half, bfloat16, or a trivially
/// copyable struct. A host pointer means nothing to a device.
template <class T>
concept Element =
    std::is_trivially_copyable_v<T> && std::is_same_v<T, std::remove_cv_t<T>> && !std::is_pointer_v<T> &&
    !std::is_null_pointer_v<T> && !std::is_array_v<T> && !std::is_same_v<T, long double>;

namespace detail {

/// How the bits of one component are read. Nothing is known about the inside of a struct.
enum class Encoding : std::uint8_t { opaque, signed_integer, unsigned_integer, floating, brain_floating };

/// An element type, at run time.
struct ElementType {
  Encoding encoding = Encoding::opaque;
  std::uint8_t lanes = 1;
  std::uint16_t alignment = 1;
  std::uint32_t size = 0;

  [[nodiscard]] constexpr std::size_t component_size() const { return size / lanes; }
  friend bool operator==(const ElementType&, const ElementType&) = default;
};

/// cl_float4 and its kin are unions whose member `s` lists the components.
template <class T>
concept VectorType = std::is_union_v<T> && std::is_array_v<decltype(T::s)> && sizeof(T::s) == sizeof(T) &&
                     std::extent_v<decltype(T::s)> <= 16;

template <class T>
constexpr Encoding encoding_of() {
  if constexpr (VectorType<T>) {
    return encoding_of<std::remove_extent_t<decltype(T::s)>>();
  } else if constexpr (std::is_enum_v<T>) {
    return encoding_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, half>) {
    return Encoding::floating;
  } else if constexpr (std::is_integral_v<T>) {
    return std::is_signed_v<T> ? Encoding::signed_integer : Encoding::unsigned_integer;
  } else {
    return std::is_same_v<T, bfloat16> ? Encoding::brain_floating : Encoding::opaque;
  }
}

template <class T>
inline constexpr ElementType element_type{encoding_of<T>(), 1, alignof(T), sizeof(T)};

template <VectorType T>
inline constexpr ElementType element_type<T>{encoding_of<T>(), std::extent_v<decltype(T::s)>, alignof(T),
                                             sizeof(T)};

}  // namespace detail
}  // namespace clkit
