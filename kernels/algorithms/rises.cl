// From the running count of a mask, of the type T, the positions of its true elements.

kernel void rises(global const T* restrict counts, global long* restrict out, long count, long batch) {
  FOR_EACH_ITEM(at, count, batch) {
    const T before = at == 0 ? 0 : counts[at - 1];
    // A CPU would mispredict the mask, so it writes each position, and the right one last.
    if (before < counts[GROUP == 1 ? end_ - 1 : at]) out[before] = at;
  }
}
