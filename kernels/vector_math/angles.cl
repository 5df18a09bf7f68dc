// Trigonometric functions. For doubles, all but sin and cos are the driver's.

// sin(r + quadrant pi/2), for |r| up to pi/4.
static T FOR_T(sin_in_quadrant)(T r, U quadrant) {
  const T z = r * r;
#if BITS == 32
  const T sine = (-0.00019507846f * z + 0.008332106f) * z - 0.16666654f;
  const T cosine = (-0.0013590859f * z + 0.041655708f) * z - 0.49999884f;
#else
  const T sine = (CUBIC(z, -0.00019841269836740532, 2.7557316093198404e-6, -2.5051129896450185e-8,
                        1.5917988979397435e-10) *
                      z +
                  0.008333333333330936) *
                     z -
                 0.16666666666666666;
  const T high =
      CUBIC(z, 2.480158729366189e-5, -2.7557315555381283e-7, 2.0875885001628906e-9, -1.136789634714201e-11);
  const T cosine = ((high * z - 0.0013888888888880734) * z + 0.04166666666666664) * z - 0.5;
#endif
  const T y = (quadrant & 1) == 0 ? r * (sine * z + 1) : cosine * z + 1;
  return FLOAT(UINT(y) ^ (quadrant << (BITS - 2) & SIGN_BIT));
}

#if BITS == 32

#define HALF_PI M_PI_2_F

// The 32 bits of 2 / pi that start `offset` bits after the place of 2^31.
static JOIN(ulong, LANES) FOR_T(two_over_pi_bits)(U offset) {
  const uint words[] = {0,          0xa2f9836e, 0x4e441529, 0xfc2757d1,
                        0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
  U first = 0, second = 0;
#pragma unroll
  for (uint i = 0; i < 7; ++i) {
    first = offset >> 5 == i ? (U)words[i] : first;
    second = offset >> 5 == i ? (U)words[i + 1] : second;
  }
  return JOIN(convert_ulong, LANES)(first << (offset & 31) | second >> 1 >> (~offset & 31));
}

// x - n pi/2 for the nearest whole n, whose lowest two bits go to `quadrant`. It is for any large x: the
// product with 2 / pi is taken in fixed point, from only those bits that matter modulo 4.
static T FOR_T(reduce_large_angle)(T x, U* quadrant) {
  const U offset = (UINT(x) >> 23 & 0xff) - 120;
  const JOIN(ulong, LANES) digits = JOIN(convert_ulong, LANES)((UINT(x) & 0x7fffff) | 0x800000);
  const JOIN(ulong, LANES) product = (digits * FOR_T(two_over_pi_bits)(offset) << 32) +
                                     digits * FOR_T(two_over_pi_bits)(offset + 32) +
                                     (digits * FOR_T(two_over_pi_bits)(offset + 64) >> 32);
  const U n = JOIN(convert_, U)((product + (1ul << 61)) >> 62);
  const T r = JOIN(convert_, T)(JOIN(as_long, LANES)(product << 2)) * 0x1.921fb6p-64f;
  *quadrant = x < 0 ? -n : n;
  return fabs(x) == INFINITY ? (T)NAN : x < 0 ? -r : r;
}

// The same for any x.
static T FOR_T(reduce_angle)(T x, U* quadrant) {
  const T biased = x * 0.63661975f + ROUNDER;
  const T n = biased - ROUNDER;
  // The first three products are exact unless x is large.
  T r = x - n * 0x1.92p0f - n * 0x1.fb4p-12f - n * 0x1.444p-24f - n * 0x1.68c234p-39f;
  *quadrant = UINT(biased);
  const I is_large = fabs(x) > 12000;
  if (SOME(is_large)) {
    U large_quadrant;
    const T large_r = FOR_T(reduce_large_angle)(x, &large_quadrant);
    r = is_large ? large_r : r;
    *quadrant = is_large ? large_quadrant : *quadrant;
  }
  return r;
}

// sin(x + quarters pi/2)
static T FOR_T(shifted_sin)(T x, uint quarters) {
  U quadrant;
  const T r = FOR_T(reduce_angle)(x, &quadrant);
  return FOR_T(sin_in_quadrant)(r, quadrant + quarters);
}

static T FOR_T(cpu_tan)(T x) {
  U quadrant;
  const T r = FOR_T(reduce_angle)(x, &quadrant);
  const T z = r * r;
  const T high = CUBIC(z, 0.053395975f, 0.024485722f, 0.0030293057f, 0.009439853f);
  const T t = ((high * z + 0.1333898f) * z + 0.3333315f) * z * r + r;
  return (quadrant & 1) == 0 ? t : -1 / t;
}

static T FOR_T(cpu_atan)(T x) {
  const T size = fabs(x);
  const T t = size > 1 ? 1 / size : size;
  const T z = t * t;
  const T high = CUBIC(z, -0.07552211f, 0.043211818f, -0.0163679f, 0.0029206846f);
  const T low = CUBIC(z, -0.33333153f, 0.19993773f, -0.14211056f, 0.10666003f);
  const T y = (high * (z * z * (z * z)) + low) * z * t + t;
  return FOR_T(times_sign)(size > 1 ? HALF_PI - y : y, x);
}

// asin |x| up to 1/2, and acos |x| from there on.
static T FOR_T(smaller_angle)(T x) {
  const T size = fabs(x);
  const T z = size > 0.5f ? 0.5f - 0.5f * size : x * x;
  const T t = size > 0.5f ? 2 * sqrt(z) : size;
  return (CUBIC(z, 0.074952975f, 0.04547038f, 0.024179492f, 0.04216635f) * z + 0.16666752f) * z * t + t;
}

static T FOR_T(cpu_asin)(T x) {
  const T y = FOR_T(smaller_angle)(x);
  return FOR_T(times_sign)(fabs(x) > 0.5f ? HALF_PI - y : y, x);
}

static T FOR_T(cpu_acos)(T x) {
  const T y = FOR_T(times_sign)(FOR_T(smaller_angle)(x), x);
  return x > 0.5f ? y : x < -0.5f ? 2 * HALF_PI + y : HALF_PI - y;
}

#else

// sin(x + quarters pi/2), for 0 or 1 quarters.
static T FOR_T(shifted_sin)(T x, uint quarters) {
  const T biased = x * M_2_PI + ROUNDER;
  const T n = biased - ROUNDER;
  // The first three products are exact unless x is large.
  const T r =
      x - n * 0x1.921fb544p0 - n * 0x1.0b4611a6p-34 - n * 0x1.3198a2ep-69 - n * 0x1.b839a252049c1p-104;
  const T y = FOR_T(sin_in_quadrant)(r, UINT(biased) + quarters);
  const I is_large = fabs(x) > 1.6e6;
  if (SOME(is_large)) return is_large ? (quarters == 0 ? sin(x) : cos(x)) : y;
  return y;
}

static T FOR_T(cpu_tan)(T x) { return tan(x); }
static T FOR_T(cpu_atan)(T x) { return atan(x); }
static T FOR_T(cpu_asin)(T x) { return asin(x); }
static T FOR_T(cpu_acos)(T x) { return acos(x); }

#endif

static T FOR_T(cpu_sin)(T x) { return FOR_T(shifted_sin)(x, 0); }
static T FOR_T(cpu_cos)(T x) { return FOR_T(shifted_sin)(x, 1); }
