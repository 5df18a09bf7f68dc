// Included once for each floating-point scalar or vector type T, of LANES elements with BITS bits each.
// I and U are the signed and unsigned integers of its shape.

// Exact, like the built-in, which PoCL 3.1 gets wrong for doubles after running for minutes.
// This is long division, by digits small enough that an inexact quotient still finds them.
static T FOR_T(fmod)(T a, T b) {
  const T radix = BITS == 32 ? 0x1p20f : 0x1p48f;
  const T per_radix = BITS == 32 ? 0x1p-20f : 0x1p-48f;
  const I divides = (fabs(a) >= fabs(b)) & (fabs(a) < INFINITY) & (b != 0);
  const T divisor = divides ? fabs(b) : (T)1;
  T rest = divides ? fabs(a) : (T)0;
  T place = divisor;
  while (SOME(place * radix < rest)) place = place * radix < rest ? place * radix : place;
  for (;;) {
    rest = fma(-rint(rest / place), place, rest);
    if (!SOME(place > divisor)) break;
    place = place > divisor ? place * per_radix : place;
  }
  return divides ? copysign(rest < 0 ? rest + divisor : rest, a) : fabs(a) < fabs(b) ? a : (T)NAN;
}

// NumPy's remainder has the sign of the divisor.
static T FOR_T(remainder)(T a, T b) {
  const T r = FOR_T(fmod)(a, b);
  return r == 0 ? copysign((T)0, b) : (r < 0) != (b < 0) ? r + b : r;
}

// floor(a / b) would be wrong where the quotient rounds up to a whole number.
static T FOR_T(floor_divide)(T a, T b) {
  const T r = FOR_T(fmod)(a, b);
  const T q = rint((a - r) / b) - (((r != 0) & ((r < 0) != (b < 0))) ? (T)1 : (T)0);
  return b == 0 ? a / b : q == 0 ? copysign((T)0, a / b) : q;
}

// In a vector of floats, PoCL 3.1 spoils the small angles if one lane is huge or NaN, so those go apart.
#if BITS == 32 && LANES + 0 > 1 && defined(POCL_DEVICE_ADDRESS_BITS)
#define PERIODIC(f)                                 \
  static T JOIN(f##_, T)(T x) {                     \
    const I is_small = fabs(x) < 0x1p23f;           \
    const T y = f(is_small ? x : (T)0);             \
    return all(is_small) ? y : is_small ? y : f(x); \
  }
#else
#define PERIODIC(f) \
  static T JOIN(f##_, T)(T x) { return f(x); }
#endif
PERIODIC(sin)
PERIODIC(cos)
PERIODIC(tan)
#undef PERIODIC

// PoCL 3.1's pow is wrong for eight doubles or more at once.
static T FOR_T(pow)(T x, T y) {
#if BITS == 64 && LANES + 0 > 4 && defined(POCL_DEVICE_ADDRESS_BITS)
  for (int i = 0; i < LANES / 4; ++i)
    vstore4(pow(vload4(i, (double*)&x), vload4(i, (double*)&y)), i, (double*)&x);
  return x;
#else
  return pow(x, y);
#endif
}

#define BITS16 JOIN(ushort, LANES)

#if BITS == 32

// Conversions need no cl_khr_fp16, only arithmetic would.
static T FOR_T(from_float16)(BITS16 bits) { return JOIN(vload_half, LANES)(0, (const half*)&bits); }

static BITS16 FOR_T(to_float16)(T x) {
  BITS16 bits;
  JOIN(JOIN(vstore_half, LANES), _rte)(x, 0, (half*)&bits);
  return bits;
}

static T FOR_T(from_bfloat16)(BITS16 bits) { return JOIN(as_, T)(JOIN(convert_, U)(bits) << 16); }

static BITS16 FOR_T(to_bfloat16)(T x) {
  const U bits = JOIN(as_, U)(x);
  const U to_nearest_even = bits + 0x7fffu + (bits >> 16 & 1u);
  return JOIN(convert_, BITS16)((x == x ? to_nearest_even : bits | 0x400000u) >> 16);
}

#else

// The float from which rounding to 16 bits gives the same as rounding x itself.
static JOIN(float, LANES) FOR_T(round_to_odd)(T x) {
  const JOIN(float, LANES) nearest = JOIN(convert_float, LANES)(x);
  const T back = JOIN(convert_, T)(nearest);
  const I bits = JOIN(convert_, I)(JOIN(as_uint, LANES)(nearest));
  const I odd = (fabs(back) > fabs(x) ? bits - 1 : bits) | (back != x ? (I)1 : (I)0);
  return JOIN(as_float, LANES)(JOIN(convert_uint, LANES)(odd));
}

#endif
#undef BITS16
