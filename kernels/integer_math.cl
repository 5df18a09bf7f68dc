// Included once for each integer scalar or vector type T, of LANES elements with BITS bits each.
// I and U are the signed and unsigned integers of its shape.

// a / b, rounded down and wrapped, where `b` is not 0.
static U FOR_T(quotient)(T a, T b) {
  // A CPU divides integers lane by lane, unless the divisor is a constant, and doubles in vectors.
#if defined(CLANG_ON_CPU) && defined(cl_khr_fp64) && LANES + 0 > 1
  if (!__builtin_constant_p(b.s0) && (BITS == 32 || !SOME(((a ^ a >> 63) | (b ^ b >> 63)) >> 48 != 0))) {
    // `near` is within 1/2 - 1/|2b| of the result, and below 2^48 its error cannot cross that gap.
    const JOIN(double, LANES) inverse = 1 / JOIN(convert_double, LANES)(b);
    const JOIN(double, LANES) near = JOIN(convert_double, LANES)(a) * inverse + (fabs(inverse) - 1) / 2;
    return JOIN(convert_, U)(JOIN(as_ulong, LANES)(near + 0x1.8p52) - as_ulong(0x1.8p52));
  }
#endif
  // Without signs nothing traps, and the complement of a negative dividend rounds the right way.
  const U dividend = b < 0 ? -JOIN(as_, U)(a) : JOIN(as_, U)(a);
  const U divisor = b < 0 ? -JOIN(as_, U)(b) : JOIN(as_, U)(b);
  const U flip = (b < 0 ? a > 0 : a < 0) ? ~(U)0 : (U)0;
  return (dividend ^ flip) / divisor ^ flip;
}

// Dividing by 0 gives 0 in both of these, as it does in NumPy.
static T FOR_T(floor_divide)(T a, T b) {
  return b == 0 ? (T)0 : JOIN(as_, T)(FOR_T(quotient)(a, b == 0 ? (T)1 : b));
}

static T FOR_T(remainder)(T a, T b) {
  const T divisor = b == 0 ? (T)1 : b;
  return JOIN(as_, T)(JOIN(as_, U)(a) - FOR_T(quotient)(a, divisor) * JOIN(as_, U)(divisor));
}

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
