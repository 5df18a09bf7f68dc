// exp, and the functions that are made of it.

#define LOG2_E PICK(M_LOG2E_F, M_LOG2E)
#define BIAS PICK(127, 1023)
// ln 2 in two parts. The first times any exponent is exact.
#define LN2_HIGH PICK(0x1.62e4p-1f, 0x1.62e42fefa38p-1)
#define LN2_LOW PICK(0x1.7f7d1cp-20f, 0x1.ef35793c7673p-45)

// e^r - 1 - r, for |r| up to ln(2) / 2, is r^2 times this.
static T FOR_T(exp_curve)(T r) {
#if BITS == 32
  return CUBIC(r, 0.16666546f, 0.041667435f, 0.008366259f, 0.0013870646f) * r + 0.49999997f;
#else
  const T r4 = r * r * (r * r);
  const T high = (2.09147553258932e-9 * r + 2.5105312729622103e-8) * r + 2.755727347871858e-7;
  const T middle =
      CUBIC(r, 0.0013888888888883711, 0.0001984126987500228, 2.480158732567746e-5, 2.755725517000089e-6);
  return (high * r4 + middle) * r4 +
         CUBIC(r, 0.5, 0.1666666666666667, 0.04166666666666667, 0.008333333333326084);
#endif
}

// The whole number nearest to x / ln 2, as `times_two_to` takes it.
static T FOR_T(biased_twos)(T x) { return x * LOG2_E + (ROUNDER + 2 * BIAS); }
static T FOR_T(unbiased)(T biased) { return biased - (ROUNDER + 2 * BIAS); }

// The power of two comes as two factors, since alone it may not be a normal number.
static T FOR_T(times_two_to)(T y, T biased) {
  const U exponent = UINT(biased) >> 1;
  return y * FLOAT(exponent << FRACTION_BITS) * FLOAT((UINT(biased) - exponent) << FRACTION_BITS);
}

static T FOR_T(minus_ln2s)(T x, T n) { return x - n * LN2_HIGH - n * LN2_LOW; }

static T FOR_T(cpu_exp)(T x) {
  x = FOR_T(limited)(x, PICK(-104, -746), PICK(89, 710));
  const T biased = FOR_T(biased_twos)(x);
  const T r = FOR_T(minus_ln2s)(x, FOR_T(unbiased)(biased));
#if BITS == 32
  const T y = CUBIC(r, 0.49999148f, 0.16667649f, 0.041898157f, 0.00828962f) * (r * r) + (0.9999997f * r + 1);
#else
  const T y = FOR_T(exp_curve)(r) * (r * r) + r + 1;
#endif
  return FOR_T(times_two_to)(y, biased);
}

// (e^x - 1) / 2, for x from -40 to just past where e^x overflows.
static T FOR_T(half_expm1)(T x) {
  const T biased = x * LOG2_E + (ROUNDER + BIAS - 1);
  const T r = FOR_T(minus_ln2s)(x, biased - (ROUNDER + BIAS - 1));
  const T y = FOR_T(exp_curve)(r) * (r * r) + r;
  const T scale = FLOAT(UINT(biased) << FRACTION_BITS);
  return scale * y + (scale - 0.5f);
}

static T FOR_T(cpu_expm1)(T x) {
  return fabs(x) < PICK(0x1p-25f, 0x1p-54) ? x : 2 * FOR_T(half_expm1)(FOR_T(limited)(x, -40, PICK(89, 710)));
}

static T FOR_T(cpu_tanh)(T x) {
  const T size = fabs(x);
  const T h = FOR_T(half_expm1)(2 * (size > 20 ? (T)20 : size));
  return size < PICK(0x1p-12f, 0x1p-27) ? x : FOR_T(times_sign)(h / (h + 1), x);
}

// (e^|x| - 1) / 2, which is finite a little beyond the range of `half_expm1`.
static T FOR_T(half_growth)(T x) {
  const T size = fabs(x) > PICK(90, 711) ? (T)PICK(90, 711) : fabs(x);
  const I is_large = size > PICK(80, 700);
  return FOR_T(half_expm1)(is_large ? size - 1 : size) * (is_large ? (T)PICK(M_E_F, M_E) : (T)1);
}

static T FOR_T(cpu_sinh)(T x) {
  const T h = FOR_T(half_growth)(x);
  return fabs(x) < PICK(0x1p-12f, 0x1p-27) ? x : FOR_T(times_sign)(h > 0x1p60f ? h : h + h / (2 * h + 1), x);
}

static T FOR_T(cpu_cosh)(T x) {
  const T h = FOR_T(half_growth)(x) + 0.5f;
  return h + 0.25f / (h > 0x1p60f ? (T)0x1p60f : h);
}
