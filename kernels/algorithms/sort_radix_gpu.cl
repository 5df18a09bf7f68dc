// One pass of a radix sort on a GPU. A group takes one tile of a row. `counts` is [rows, DIGITS, tiles], and
// `ends` is its running sum along each row. Counts and places in a row are of the type Place.

#define TILE (GROUP * ITEMS)
#define WARP 32
#define WARPS (GROUP / WARP)
#define OWN_DIGITS (DIGITS / GROUP)
#define FOR_EACH_OWN(i) _Pragma("unroll") for (int i = 0; i < ITEMS; ++i)

kernel void count_digits(global const Bits* restrict in, global Place* restrict counts, long length,
                         long shift) {
  local uint tally[DIGITS];
  const int me = get_local_id(0);
  const long tiles = parts_of(length, TILE);
  // Backwards, because the last pass left the end in the cache, and the next wants the start there.
  const long group = get_num_groups(0) - 1 - get_group_id(0);
  const long row = group / tiles;
  const long tile = group % tiles;
  const int size = min((long)TILE, length - tile * TILE);
  in += row * length + tile * TILE;

  Bits bits[ITEMS];
  FOR_EACH_OWN(i) bits[i] = i * GROUP + me < size ? in[i * GROUP + me] : 0;
  for (int digit = me; digit < DIGITS; digit += GROUP) tally[digit] = 0;
  SYNC_GROUP();
  FOR_EACH_OWN(i) {
    if (i * GROUP + me < size) atomic_inc(tally + digit_of(bits[i], shift));
  }
  SYNC_GROUP();
  for (int digit = me; digit < DIGITS; digit += GROUP)
    counts[(row * DIGITS + digit) * tiles + tile] = tally[digit];
}

// A warp is 32 neighbouring work-items. This counts one digit from each into the warp's `tally`, and returns
// how many like it the warp had met before. `voters` is all zeros between calls.
static uint rank_in_warp(uint digit, int lane, local uint* tally, local uint* voters) {
  atomic_xor(voters + digit, 1u << lane);
  SYNC_GROUP();
  const uint peers = voters[digit];
  const uint rank = tally[digit] + popcount(peers & ((1u << lane) - 1));
  SYNC_GROUP();
  if (peers >> lane == 1) {
    tally[digit] = rank + 1;
    atomic_xor(voters + digit, peers);  // commutes with the next call's votes, so needs no barrier
  }
  return rank;
}

// The tile is put in order in local memory, so that each digit's run leaves in neighbouring stores.
// The first pass makes up the places. The last writes them to `order`, and the others to `moved_places`.
kernel void move_by_digit(global const Bits* restrict in, global const Place* restrict places,
                          global const Place* restrict ends, global Bits* restrict sorted,
                          global Place* restrict moved_places, global long* restrict order, long length,
                          long shift, long last_shift) {
  local union {
    struct {
      uint tallies[WARPS][DIGITS];
      uint voters[WARPS][DIGITS];
      uint partial[2][GROUP];
    };
    Bits bits[TILE];
    Place places[WRITES_ORDER ? TILE : 1];
  } shared;
  local Place offsets[DIGITS];  // from a slot of the ordered tile to its place in the row
  const int me = get_local_id(0);
  const int warp = me / WARP;
  const int lane = me % WARP;
  const long tiles = parts_of(length, TILE);
  const long row = get_group_id(0) / tiles;
  const long tile = get_group_id(0) % tiles;
  const int size = min((long)TILE, length - tile * TILE);
  const long first = row * length;
  const int own = warp * WARP * ITEMS + lane;
  const bool is_last = shift == last_shift;

  // Padding takes the last key, and so the last slots.
  Bits bits[ITEMS];
  in += first + tile * TILE + own;
  FOR_EACH_OWN(i) bits[i] = own + i * WARP < size ? in[i * WARP] : LAST_BITS;
  Place starts[OWN_DIGITS];
  for (int k = 0; k < OWN_DIGITS; ++k) {
    const int digit = me * OWN_DIGITS + k;
    starts[k] = digit + tile > 0 ? ends[(row * DIGITS + digit) * tiles + tile - 1] : 0;
  }
  for (int digit = lane; digit < DIGITS; digit += WARP) {
    shared.tallies[warp][digit] = 0;
    shared.voters[warp][digit] = 0;
  }
  SYNC_GROUP();

  uint slots[ITEMS];
  for (int i = 0; i < ITEMS; ++i) {
    slots[i] = rank_in_warp(digit_of(bits[i], shift), lane, shared.tallies[warp], shared.voters[warp]);
  }
  SYNC_GROUP();

  // Each tally becomes the slot at which that warp's run of that digit starts.
  uint total = 0;
  for (int k = 0; k < OWN_DIGITS; ++k) {
    for (int w = 0; w < WARPS; ++w) total += shared.tallies[w][me * OWN_DIGITS + k];
  }
  uint slot = total;
  for (int reach = 1, side = 0; reach < GROUP; reach *= 2, side ^= 1) {
    shared.partial[side][me] = slot;
    SYNC_GROUP();
    if (me >= reach) slot += shared.partial[side][me - reach];
  }
  slot -= total;
  for (int k = 0; k < OWN_DIGITS; ++k) {
    const int digit = me * OWN_DIGITS + k;
    offsets[digit] = starts[k] - slot;
    for (int w = 0; w < WARPS; ++w) {
      const uint tally = shared.tallies[w][digit];
      shared.tallies[w][digit] = slot;
      slot += tally;
    }
  }
  SYNC_GROUP();
  FOR_EACH_OWN(i) slots[i] += shared.tallies[warp][digit_of(bits[i], shift)];
  SYNC_GROUP();
  FOR_EACH_OWN(i) shared.bits[slots[i]] = bits[i];
  SYNC_GROUP();

  Place targets[ITEMS];
  sorted += first;
  FOR_EACH_OWN(i) {
    const Bits moved = shared.bits[i * GROUP + me];
    targets[i] = offsets[digit_of(moved, shift)] + i * GROUP + me;
    if ((WRITES_ELEMENTS || !is_last) && i * GROUP + me < size) sorted[targets[i]] = moved;
  }

#if WRITES_ORDER
  Place carried[ITEMS];
  FOR_EACH_OWN(i) {
    const long place = tile * TILE + own + i * WARP;
    carried[i] = shift > 0 && own + i * WARP < size ? places[first + place] : place;
  }
  SYNC_GROUP();
  FOR_EACH_OWN(i) shared.places[slots[i]] = carried[i];
  SYNC_GROUP();
  FOR_EACH_OWN(i) {
    const Place place = shared.places[i * GROUP + me];
    if (i * GROUP + me < size && is_last) order[first + targets[i]] = place;
    if (i * GROUP + me < size && !is_last) moved_places[first + targets[i]] = place;
  }
#endif
}
