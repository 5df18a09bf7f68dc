// Sorts short rows on a GPU, in one launch.

// How many of the first `wanted` elements of a stable merge come from the left run.
static int taken_from_left(local const Key* left, int left_size, int right_size, int wanted) {
  local const Key* right = left + left_size;
  int low = max(0, wanted - right_size);
  int high = min(wanted, left_size);
  while (low < high) {
    const int middle = (low + high) / 2;
    if (left[middle] <= right[wanted - 1 - middle]) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// A group takes as many rows as fit, each padded to a multiple of ITEMS. A work-item sorts ITEMS elements in
// registers, and then makes ITEMS elements of each merge. The padding stays last, because the sort is stable.
kernel void sort_by_merging(global const Bits* restrict in, global Bits* restrict sorted,
                            global long* restrict order, long length, long rows) {
  local Key shared_keys[GROUP * ITEMS + 1];
  local ushort shared_places[GROUP * ITEMS];
  const int me = get_local_id(0);
  const int size = length;
  const int team = (size + ITEMS - 1) / ITEMS;
  const int padded = team * ITEMS;
  const long first_row = (long)get_group_id(0) * (GROUP / team);
  const int rows_here = min((long)(GROUP / team), rows - first_row);
  const long first = first_row * length;
  const int row = me / team;
  const int member = me % team;
  const bool is_active = row < rows_here;
  in += first;

  Key keys[ITEMS];
  int places[ITEMS];
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    places[i] = member * ITEMS + i;
    keys[i] = is_active && places[i] < size ? key_of(in[row * size + places[i]]) : LAST_KEY;
  }
#pragma unroll
  for (int round = 0; round < ITEMS; ++round) {
#pragma unroll
    for (int i = round % 2; i + 1 < ITEMS; i += 2) {
      const Key key = keys[i];
      const int place = places[i];
      const bool swaps = keys[i + 1] < key;
      keys[i] = swaps ? keys[i + 1] : key;
      places[i] = swaps ? places[i + 1] : place;
      keys[i + 1] = swaps ? key : keys[i + 1];
      places[i + 1] = swaps ? place : places[i + 1];
    }
  }

  for (int run = 1; run < team; run *= 2) {
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      shared_keys[me * ITEMS + i] = keys[i];
      shared_places[me * ITEMS + i] = places[i];
    }
    SYNC_GROUP();
    if (is_active) {
      const int leader = member & -(2 * run);
      const int start = row * padded + leader * ITEMS;
      const int middle = row * padded + min(leader + run, team) * ITEMS;
      const int end = row * padded + min(leader + 2 * run, team) * ITEMS;
      const int wanted = (member - leader) * ITEMS;
      int left = start + taken_from_left(shared_keys + start, middle - start, end - middle, wanted);
      int right = middle + wanted - (left - start);
      Key left_key = shared_keys[left];
      Key right_key = shared_keys[right];
#pragma unroll
      for (int i = 0; i < ITEMS; ++i) {
        const bool goes_right = right < end && (left >= middle || right_key < left_key);
        const int from = goes_right ? right : left;
        keys[i] = goes_right ? right_key : left_key;
        places[i] = shared_places[from];
        const Key next = shared_keys[from + 1];
        left += !goes_right;
        right += goes_right;
        left_key = goes_right ? left_key : next;
        right_key = goes_right ? next : right_key;
      }
    }
    SYNC_GROUP();
  }

#pragma unroll
  for (int i = 0; i < ITEMS; ++i) shared_places[me * ITEMS + i] = places[i];
  SYNC_GROUP();
  for (int at = me; at < rows_here * size; at += GROUP) {
    const int its_row = at / size;
    const int place = shared_places[at + its_row * (padded - size)];
    if (WRITES_ELEMENTS) sorted[first + at] = in[its_row * size + place];
    if (WRITES_ORDER) order[first + at] = place;
  }
}
