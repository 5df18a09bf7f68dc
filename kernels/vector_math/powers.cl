// pow. Its error grows with the size of y log x, which therefore needs more bits than T has.

#ifdef cl_khr_fp64

#if BITS == 32

// x^y for a positive finite x.
static T FOR_T(positive_pow)(T x, T y) {
  typedef JOIN(double, LANES) D;
#define WIDE JOIN(convert_double, LANES)
  T fraction;
  const I n = FOR_T(split_exponent)(x, &fraction);
  const D s = (WIDE(fraction) - 1) / (WIDE(fraction) + 1);
  const D z = s * s;
  const D series = CUBIC(z, 0.9617966733421853, 0.5770835863547913, 0.4116725904375115, 0.34073304283578904);
  D t = WIDE(y) * ((series * z + 2.8853900817900597) * s + WIDE(n));
#undef WIDE
  t = t < -200 ? (D)-200 : t;
  t = t > 200 ? (D)200 : t;
  const D biased = t + (0x1.8p52 + 1023);
  const D r = t - (biased - (0x1.8p52 + 1023));
  const D high =
      CUBIC(r, 0.00961803813171633, 0.001333393506184088, 1.546675641033506e-4, 1.51961551826826e-5);
  const D low = CUBIC(r, 1, 0.6931471807045351, 0.24022651066564027, 0.05550410365982938);
  const D power = high * (r * r * (r * r)) + low;
  return JOIN(convert_, T)(power * JOIN(as_double, LANES)(JOIN(as_ulong, LANES)(biased) << 52));
}

#else

// log x for a positive finite x, to 64 bits: the result plus `low`. Only `fma` can find rounding errors.
static T FOR_T(long_log)(T x, T* low) {
  T m;
  const T n = FOR_T(from_exponent)(FOR_T(split_exponent)(x, &m));
  const T f = m - 1, sum = m + 1;
  const T inverse = 1 / sum;
  const T s = f * inverse;
  const T s_low = (fma(-s, sum, f) - s * (m - (sum - 1))) * inverse;
  const T z = s * s;
  const T cube = z * s;
  const T cube_low = fma(s, s, -z) * s + fma(z, s, -cube);

  const T two_thirds = 0x1.5555555555555p-1;
  const T series = fma(cube, two_thirds, 2 * s);
  const T series_low = fma(cube, two_thirds, 2 * s - series) + cube_low * two_thirds +
                       2 * s_low * (z * z + z + 1) + cube * (z * FOR_T(log_tail)(z) + 0x1.5555555555555p-55);
  const T whole = n * LN2_HIGH + series;
  const T rest = n * LN2_HIGH - whole + series + (n * LN2_LOW + series_low);
  const T result = whole + rest;
  *low = whole - result + rest;
  return result;
}

// x^y for a positive finite x. The last sum takes the small terms together, so that 10^2 is exactly 100.
static T FOR_T(positive_pow)(T x, T y) {
  T log_low;
  const T log_high = FOR_T(long_log)(x, &log_low);
  const T t = FOR_T(limited)(y * log_high, -750, 750);
  const T t_low = fabs(t) < 750 ? fma(y, log_high, -t) + y * log_low : (T)0;

  const T biased = FOR_T(biased_twos)(t);
  const T n = FOR_T(unbiased)(biased);
  const T r = t - n * LN2_HIGH;
  const T line = 1 + r, curve = FOR_T(exp_curve)(r) * (r * r);
  const T rest = 1 - line + r + curve + (t_low - n * LN2_LOW) * (line + curve);
  return FOR_T(times_two_to)(line + rest, biased);
}

#endif

static T FOR_T(cpu_pow)(T x, T y) {
  const T size = fabs(x);
  const T edge = (size == 0) == (y < 0) ? (T)INFINITY : (T)0;
  T result = (size == 0) | (size == INFINITY) ? edge : FOR_T(positive_pow)(size, y);
  result = (x != x) | (y != y) ? (T)NAN : result;
  result = (size == 1) & (fabs(y) == INFINITY) ? (T)1 : result;
  const I is_whole = trunc(y) == y;
  const I is_odd = is_whole & (trunc(y * 0.5f) != y * 0.5f);
  result = is_odd ? FLOAT(UINT(result) | (UINT(x) & SIGN_BIT)) : result;
  result = (x < 0) & (size < INFINITY) & !is_whole ? (T)NAN : result;
  return (x == 1) | (y == 0) ? (T)1 : result;
}

#else

static T FOR_T(cpu_pow)(T x, T y) { return pow(x, y); }

#endif
