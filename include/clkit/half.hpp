#pragma once

#include <cstdint>

namespace clkit {

/// A 16-bit floating-point number as a device stores it. Arithmetic happens in float.
template <int ExponentBits>
class Float16 {
 public:
  /// Zero.
  constexpr Float16() = default;

  /// Rounds to the nearest value, ties to even.
  explicit Float16(double value) noexcept;

  /// The exact value.
  operator float() const noexcept;

  /// The number with this bit pattern.
  [[nodiscard]] static constexpr Float16 from_bits(std::uint16_t bits) noexcept {
    Float16 number;
    number.bits_ = bits;
    return number;
  }

  /// The bit pattern.
  [[nodiscard]] constexpr std::uint16_t bits() const noexcept { return bits_; }

 private:
  std::uint16_t bits_ = 0;
};

/// IEEE 754 binary16: OpenCL's `half`, NumPy's `float16`.
using half = Float16<5>;

/// The upper 16 bits of a float: its range, with 8 bits of precision.
using bfloat16 = Float16<8>;

extern template class Float16<5>;
extern template class Float16<8>;

}  // namespace clkit
