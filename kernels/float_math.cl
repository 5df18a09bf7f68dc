// Included once for each floating-point scalar or vector type T, of LANES elements with BITS bits each.
// I and U are the signed and unsigned integers of its shape.

// NumPy's remainder has the sign of the divisor.
static T FOR_T(remainder)(T a, T b) {
  const T r = fmod(a, b);
  return r == 0 ? copysign((T)0, b) : (r < 0) != (b < 0) ? r + b : r;
}

// floor(a / b) would be wrong where the quotient rounds up to a whole number.
static T FOR_T(floor_divide)(T a, T b) {
  const T r = fmod(a, b);
  const T q = rint((a - r) / b) - ((r != 0) & ((r < 0) != (b < 0)) ? (T)1 : (T)0);
  return b == 0 ? a / b : q == 0 ? copysign((T)0, a / b) : q;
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
