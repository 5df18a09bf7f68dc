// Maths functions for CPUs, whose built-in ones are several times slower. The files of this folder are
// included once for each scalar or vector type T of LANES floats or doubles, with BITS bits each. I and U are
// the signed and unsigned integers of its shape.
//
// Each keeps within the OpenCL specification's error bound whether or not `a * b + c` is fused, which is left
// to the compiler because `fma` is slow without the hardware; only pow of doubles needs it. Unless the driver
// computes it, a lane's result depends on that lane alone, and not on LANES. The coefficients are minimax
// fits for floats, and Chebyshev fits for doubles.

// The first for floats, and the second for doubles.
#define PICK JOIN(PICK_, BITS)
#define PICK_32(single, twice) (single)
#define PICK_64(single, twice) (twice)

#define FLOAT(bits) JOIN(as_, T)(bits)
#define UINT(x) JOIN(as_, U)(x)
#define SIGN_BIT PICK(1u << 31, 1ul << 63)
#define FRACTION_BITS PICK(23, 52)

// a + b x + c x^2 + d x^3, in two halves that a CPU can work on at once.
#define CUBIC(x, a, b, c, d) (((d) * (x) + (c)) * ((x) * (x)) + ((b) * (x) + (a)))

// Adding this rounds a small number to a whole one, which is then also in the low bits of the sum.
#define ROUNDER PICK(0x1.8p23f, 0x1.8p52)

// Unlike `clamp`, this keeps a NaN.
static T FOR_T(limited)(T x, float lowest, float highest) {
  x = x < lowest ? (T)lowest : x;
  return x > highest ? (T)highest : x;
}

// `y`, negated where the sign bit of x is set.
static T FOR_T(times_sign)(T y, T x) { return FLOAT(UINT(y) ^ (UINT(x) & SIGN_BIT)); }

static T FOR_T(cpu_hypot)(T x, T y) {
  // Scaling keeps the squares in range. It is exact, or drops only what is too small to count.
  const T size = fabs(x) + fabs(y);
  const T up = PICK(0x1p90f, 0x1p600), down = 1 / up, large = PICK(0x1p40f, 0x1p400);
  const T scale = size > large ? down : size < 1 / large ? up : (T)1;
  const T back = size > large ? up : size < 1 / large ? down : (T)1;
  const T a = x * scale, b = y * scale;
  return (fabs(x) == INFINITY) | (fabs(y) == INFINITY) ? (T)INFINITY : sqrt(a * a + b * b) * back;
}
