// Sorts rows of up to LONGEST elements on a CPU. An element's place is the number of those that go before it,
// which is counted for 16 elements at once, without a branch.

#define Keys JOIN(Key, 16)
#define AS_KEYS JOIN(as_, Keys)

kernel void sort_by_rank(global const Bits* restrict in, global Bits* restrict sorted,
                         global long* restrict order, long length, long count, long batch) {
  const int size = length;
  Key keys[LONGEST + 16] = {0};
  Key ranks[LONGEST + 16];
  FOR_EACH_ITEM(row, count, batch) {
    const long first = row * length;
    for (int i = 0; i < size; ++i) keys[i] = key_of(in[first + i]);
    for (int block = 0; block < size; block += 16) {
      const Keys mine = vload16(0, keys + block);
      const Keys places = LANE_NUMBERS_16(Keys) + (Key)block;
      // A true comparison of vectors is -1.
      Keys rank = 0;
      int i = 0;
      for (; i < block; ++i) rank -= AS_KEYS(keys[i] <= mine);
      for (; i < min(block + 16, size); ++i) {
        rank -= AS_KEYS((keys[i] < mine) | ((keys[i] == mine) & ((Key)i < places)));
      }
      for (; i < size; ++i) rank -= AS_KEYS(keys[i] < mine);
      vstore16(rank, 0, ranks + block);
    }
    for (int i = 0; i < size; ++i) {
      if (WRITES_ELEMENTS) sorted[first + ranks[i]] = in[first + i];
      if (WRITES_ORDER) order[first + ranks[i]] = i;
    }
  }
}
