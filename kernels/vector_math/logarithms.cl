// log, and the functions that are made of it.

#define LN2 PICK(M_LN2_F, M_LN2)

// The n for which x / 2^n is between sqrt(1/2) and sqrt(2), if x is positive and normal.
static I FOR_T(nearest_exponent)(T x) {
  return JOIN(as_, I)(UINT(x) - UINT((T)PICK(M_SQRT1_2_F, M_SQRT1_2))) >> FRACTION_BITS;
}

// The same for any positive x, with that quotient in `fraction`.
static I FOR_T(split_exponent)(T x, T* fraction) {
  const I is_subnormal = x < PICK(FLT_MIN, DBL_MIN);
  x = is_subnormal ? x * 0x1p52f : x;
  const I n = FOR_T(nearest_exponent)(x);
  *fraction = FLOAT(UINT(x) - (UINT(n) << FRACTION_BITS));
  return is_subnormal ? n - 52 : n;
}

// A CPU converts a vector of longs lane by lane.
static T FOR_T(from_exponent)(I n) { return JOIN(convert_, T)(JOIN(convert_int, LANES)(n)); }

#if BITS == 64
// With s = f / (2 + f) and z = s^2, log(1 + f) is 2 s + 2/3 s^3 + s^5 times this.
static T FOR_T(log_tail)(T z) {
  const T high = CUBIC(z, 0.1538459488700718, 0.1333480879881234, 0.11706126464563398, 0.11724327060846747);
  return high * (z * z * (z * z)) +
         CUBIC(z, 0.4, 0.2857142857142937, 0.22222222221652765, 0.18181818336099848);
}
#endif

// log(1 + f) - f, for 1 + f between sqrt(1/2) and sqrt(2).
static T FOR_T(log_curve)(T f) {
#if BITS == 32
  const T z = f * f;
  const T high = CUBIC(f, -0.16569693f, 0.14917445f, -0.14312837f, 0.087425716f);
  return (high * (z * z) + CUBIC(f, -0.4999999f, 0.3333395f, -0.25001794f, 0.19962054f)) * z;
#else
  const T s = f / (2 + f);
  const T z = s * s;
  return s * ((FOR_T(log_tail)(z) * z + 2.0 / 3) * z - f);
#endif
}

// log(2^n (1 + f))
static T FOR_T(log_of_parts)(I n, T f) { return FOR_T(from_exponent)(n) * LN2 + (FOR_T(log_curve)(f) + f); }

// `y`, unless x is outside the positive finite numbers: then the logarithm of x.
static T FOR_T(log_or_edge)(T x, T y) {
  y = x < INFINITY ? y : x;
  y = x < 0 ? (T)NAN : y;
  return x == 0 ? (T)-INFINITY : y;
}

static T FOR_T(cpu_log)(T x) {
  T fraction;
  const I n = FOR_T(split_exponent)(x, &fraction);
  return FOR_T(log_or_edge)(x, FOR_T(log_of_parts)(n, fraction - 1));
}

static T FOR_T(cpu_log2)(T x) {
  T fraction;
  const I n = FOR_T(split_exponent)(x, &fraction);
  const T f = fraction - 1;
  const T rest = FOR_T(log_curve)(f) * LOG2_E + f * PICK(0.44269504f, 0.4426950408889634);
  return FOR_T(log_or_edge)(x, FOR_T(from_exponent)(n) + (rest + f));
}

static T FOR_T(cpu_log1p)(T x) {
  const I n = FOR_T(nearest_exponent)(1 + x);
  // (1 + x) / 2^n - 1, without the rounding of 1 + x. 4 / 2^n is a normal number, which 1 / 2^n may not be.
  const U shift = UINT(n) << FRACTION_BITS;
  const T f = FLOAT(UINT(x) - shift) + (FLOAT(UINT((T)4) - shift) * 0.25f - 1);
  return x == 0 ? x : FOR_T(log_or_edge)(1 + x, FOR_T(log_of_parts)(n, f));
}

// log(1 + y), or log(2 x) where x is too large for y to have been worked out.
static T FOR_T(log1p_or_doubled)(T y, T x) {
  const I is_large = x > PICK(0x1p26f, 0x1p55);
  return FOR_T(cpu_log1p)(is_large ? x : y) + (is_large ? (T)LN2 : (T)0);
}

static T FOR_T(cpu_asinh)(T x) {
  const T size = fabs(x);
  return FOR_T(times_sign)(FOR_T(log1p_or_doubled)(size + x * x / (1 + sqrt(x * x + 1)), size), x);
}

static T FOR_T(cpu_acosh)(T x) {
  const T t = x - 1;
  return x < 1 ? (T)NAN : FOR_T(log1p_or_doubled)(t + sqrt(t * t + 2 * t), x);
}

static T FOR_T(cpu_atanh)(T x) {
  const T size = fabs(x);
  const T y = size > 1 ? (T)NAN : 2 * size / (1 - size);
  return FOR_T(times_sign)(0.5f * FOR_T(cpu_log1p)(y), x);
}
