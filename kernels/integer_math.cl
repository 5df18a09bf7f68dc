// Included once for each integer scalar or vector type T, of LANES elements with BITS bits each.
// I and U are the signed and unsigned integers of its shape, and SIGNED tells which of them it is.

// Dividing by 0, or the lowest number by -1, traps on a CPU. Both divide by 1 here, and take NumPy's values.
#if SIGNED

static T FOR_T(remainder)(T a, T b) {
  const T r = a % ((b == 0) | (b == -1) ? (T)1 : b);
  return (r != 0) & ((r ^ b) < 0) ? r + b : r;
}

static T FOR_T(floor_divide)(T a, T b) {
  const T divisor = (b == 0) | (b == -1) ? (T)1 : b;
  const T q = a / divisor;
  const T rounded_down = (q * divisor != a) & ((a ^ b) < 0) ? q - 1 : q;
  return b == 0 ? (T)0 : b == -1 ? JOIN(as_, T)(-JOIN(as_, U)(a)) : rounded_down;
}

#else

static T FOR_T(remainder)(T a, T b) { return a % max(b, (T)1); }

static T FOR_T(floor_divide)(T a, T b) { return b == 0 ? (T)0 : a / max(b, (T)1); }

#endif

// By squaring, and wrapping like multiplication. A negative power is 0, unless the base is 1 or -1.
static T FOR_T(pow)(T base, T exponent) {
  U result = 1;
  U square = JOIN(as_, U)(base);
  for (U rest = JOIN(as_, U)(exponent); SOME(rest != 0); rest >>= 1) {
    result = (rest & 1) != 0 ? result * square : result;
    square *= square;
  }
  return (exponent < 0) & (abs(base) != 1) ? (T)0 : JOIN(as_, T)(result);
}
