// The order of a sort. Elements move as their Bits, and compare as unsigned Keys that are at most LAST_KEY,
// the key of LAST_BITS. SIGN is the sign bit, or 0. INFINITY_BITS is 0 unless they are floating point.
//
// A sort writes the elements to `sorted` if WRITES_ELEMENTS, and their first places in their rows to `order`
// if WRITES_ORDER.

// Both zeros have one key, and so have all NaNs.
static Key key_of(Bits bits) {
#if INFINITY_BITS
  const Key magnitude = bits & (SIGN - 1);
  const Key key = (bits >= SIGN) != DESCENDING ? SIGN - magnitude : SIGN + magnitude;
  return magnitude > INFINITY_BITS ? LAST_KEY : key;
#else
  return (IS_BOOLEAN && bits ? LAST_KEY : bits) ^ SIGN ^ (DESCENDING ? LAST_KEY : 0);
#endif
}

#define DIGITS 256

static uint digit_of(Bits bits, int shift) { return key_of(bits) >> shift & (DIGITS - 1); }
