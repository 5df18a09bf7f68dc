// Scans the rows of [outer, length] on a CPU, in vectors of 16. An item is one part of a row.
// Sums restart every BLOCK elements, and blocks are joined apart from them.

static Vector scan_vector(Vector x) {
  const Vector none = IDENTITY;
  x = COMBINE(x, (Vector)(none.s0, x.s012, x.s3456, x.s789abcde));
  x = COMBINE(x, (Vector)(none.s01, x.s01, x.s2345, x.s6789abcd));
  x = COMBINE(x, (Vector)(none.s0123, x.s0123, x.s456789ab));
  return COMBINE(x, (Vector)(none.lo, x.lo));
}

kernel void row_totals(global const In* restrict in, global Sum* restrict totals, long length, long span,
                       long count, long batch) {
  const long parts = parts_of(length, span);
  FOR_EACH_ITEM(item, count, batch) {
    const long start = item % parts * span;
    const int size = min(span, length - start);
    global const In* from = in + item / parts * length + start;
    Vector before = IDENTITY;
    int i = 0;
    while (i + LANES <= size) {
      Vector running = IDENTITY;
      for (const int end = min(i + BLOCK, size); i + LANES <= end; i += LANES) {
        running = COMBINE(running, READ_VECTOR(from + i));
      }
      before = COMBINE(before, running);
    }
    Sum total = scan_vector(before).sf;
    for (; i < size; ++i) total = COMBINE(total, read_one(from + i));
    totals[item] = total;
  }
}

kernel void scan_rows(global const In* restrict in, global const Sum* restrict carries,
                      global Out* restrict out, long length, long span, long count, long batch) {
  const long parts = parts_of(length, span);
  FOR_EACH_ITEM(item, count, batch) {
    const long row = parts == 1 ? item : item / parts;
    const long start = (item - row * parts) * span;
    const int size = min(span, length - start);
    global const In* from = in + row * length + start;
    global Out* to = out + row * length + start;
    Vector before = start > 0 ? carries[item - 1] : IDENTITY;
    int i = 0;
    while (i + LANES <= size) {
      Vector running = IDENTITY;
      for (const int end = min(i + BLOCK, size); i + LANES <= end; i += LANES) {
        const Vector x = scan_vector(READ_VECTOR(from + i));
        WRITE_VECTOR(COMBINE(before, COMBINE(running, x)), to + i);
        running = COMBINE(running, x.sf);
      }
      before = COMBINE(before, running);
    }
    for (Sum running = IDENTITY; i < size; ++i) {
      running = COMBINE(running, read_one(from + i));
      write_one(COMBINE(before.s0, running), to + i);
    }
  }
}
