// Where a group that has started never stalls, a scan needs only one pass: groups take tiles in turn, and
// post their totals on a board. Level k of a row's board holds the totals of runs of RADIX^k tiles. A carry
// is made of fewer than RADIX from each level, and they are always the same ones, whichever group is faster.
#define RADIX 32
#define LEVELS (GROUP / RADIX)
#define WORDS ((int)sizeof(Sum) / 4)
#define POSTED (1ul << 32)
#define SumWords       \
  union {              \
    Sum sum;           \
    uint words[WORDS]; \
  }

// Each word shares one store with its mark, so nothing needs a fence.
static void post(Sum total, volatile global ulong* slot) {
  const SumWords parts = {total};
  for (int i = 0; i < WORDS; ++i) slot[i] = POSTED | parts.words[i];
}

static Sum wait_for(volatile global const ulong* slot) {
  SumWords parts;
  for (int i = 0; i < WORDS; ++i) {
    ulong seen = slot[i];
    while (seen == 0) seen = slot[i];
    parts.words[i] = seen;
  }
  return parts.sum;
}

static int run_number(int part, int level) { return (ulong)part >> 5 * level; }

// The levels follow one another, and together they are shorter than twice the first.
static long slot_of(int run, int level, int parts) {
  long slot = run;
  for (int below = 0; below < level; ++below) slot += run_number(parts, below);
  return slot * WORDS;
}

// The total of the earlier runs that share a parent with the run of `part`, if this work-item's lane has one.
static Sum earlier_run(volatile global ulong* board, int part, int parts, int level, int lane) {
  const int run = run_number(part, level);
  return lane < run % RADIX ? wait_for(board + slot_of(run - run % RADIX + lane, level, parts)) : IDENTITY;
}

static Sum total_of(local const Sum* sums, int count) {
  Sum total = IDENTITY;
  for (int i = 0; i < count; ++i) total = COMBINE(total, sums[i]);
  return total;
}

// Posts the `total` that the last work-item holds, and returns that of the earlier parts of the row.
static Sum chained_carry(Sum total, volatile global ulong* board, int part, int parts, local Sum* seen) {
  const int me = get_local_id(0);
  if (me == GROUP - 1) post(total, board + slot_of(part, 0, parts));
  for (int level = 0; run_number(part, level) % RADIX == RADIX - 1; ++level) {
    if (me < RADIX) seen[me] = earlier_run(board, part, parts, level, me);
    SYNC_GROUP();
    if (me == GROUP - 1) {
      total = COMBINE(total_of(seen, RADIX), total);
      post(total, board + slot_of(run_number(part, level + 1), level + 1, parts));
    }
    SYNC_GROUP();
  }
  seen[me] = earlier_run(board, part, parts, me / RADIX, me % RADIX);
  SYNC_GROUP();
  if (me % RADIX == 0) seen[me] = total_of(seen + me, RADIX);
  SYNC_GROUP();
  Sum carry = IDENTITY;
  for (int level = 0; level < LEVELS; ++level) carry = COMBINE(seen[level * RADIX], carry);
  return carry;
}

kernel void clear_board(global ulong* board, long count, long batch) {
  FOR_EACH_ITEM(at, count, batch) board[at] = 0;
}
