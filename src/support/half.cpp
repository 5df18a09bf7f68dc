#include <clkit/half.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace clkit {
namespace {

template <int ExponentBits>
struct Float16Layout {
  static constexpr int fraction_bits = 15 - ExponentBits;
  static constexpr int least_exponent = 2 - (1 << (ExponentBits - 1));
  static constexpr int one = 1 << fraction_bits;
  static constexpr int infinity = 0x8000 - one;
};

}  // namespace

template <int ExponentBits>
Float16<ExponentBits>::Float16(double value) noexcept {
  using Layout = Float16Layout<ExponentBits>;
  int magnitude = std::isnan(value) ? Layout::infinity + Layout::one / 2 : Layout::infinity;
  if (std::isfinite(value)) {
    const int exponent = std::max(std::ilogb(value), Layout::least_exponent);
    const double significand = std::nearbyint(std::ldexp(std::abs(value), Layout::fraction_bits - exponent));
    // The significand's leading one, and a carry from rounding, add to the exponent field.
    magnitude = std::min((exponent - Layout::least_exponent) * Layout::one + static_cast<int>(significand),
                         Layout::infinity);
  }
  bits_ = static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? 0x8000 : 0));
}

template <int ExponentBits>
Float16<ExponentBits>::operator float() const noexcept {
  using Layout = Float16Layout<ExponentBits>;
  const int magnitude = bits_ & 0x7fff;
  float value = magnitude == Layout::infinity ? std::numeric_limits<float>::infinity()
                                              : std::numeric_limits<float>::quiet_NaN();
  if (magnitude < Layout::infinity) {
    const int steps = std::max(magnitude / Layout::one - 1, 0);
    value = std::ldexp(static_cast<float>(magnitude - steps * Layout::one),
                       steps + Layout::least_exponent - Layout::fraction_bits);
  }
  return magnitude == bits_ ? value : -value;
}

template class Float16<5>;
template class Float16<8>;

}  // namespace clkit
