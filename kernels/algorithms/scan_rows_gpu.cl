// Scans the rows of [outer, length] on a GPU. A group takes a tile of neighbouring elements: one part of a
// long row, or `span / length` short rows. ITEMS is odd, so that work-items use different banks.

#define TILE (GROUP * ITEMS)

kernel void row_totals(global const In* restrict in, global Sum* restrict totals, long length, long span) {
  local Sum partial[GROUP];
  const int me = get_local_id(0);
  const long tile = get_group_id(0);
  const long parts = parts_of(length, span);
  const long start = tile % parts * span;
  const int size = min(span, length - start);
  in += tile / parts * length + start;

  Sum total = IDENTITY;
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    total = total OP(i * GROUP + me < size ? read_one(in + i * GROUP + me) : IDENTITY);
  }
  partial[me] = total;
  for (int reach = GROUP / 2; reach > 0; reach /= 2) {
    SYNC_GROUP();
    if (me < reach) partial[me] = partial[me] OP partial[me + reach];
  }
  if (me == 0) totals[tile] = partial[0];
}

kernel void scan_rows(global const In* restrict in, global const Sum* restrict carries,
                      global Out* restrict out, long length, long span, long elements) {
  local Sum staged[TILE];
  local Sum partial[2][GROUP];
  const int me = get_local_id(0);
  // Backwards, because the end of the input is still in the cache.
  const long tile = get_num_groups(0) - 1 - get_group_id(0);
  const long parts = parts_of(length, span);
  const long start = tile % parts * span;
  const long first = parts == 1 ? tile * span : tile / parts * length + start;
  const int size = min(span, parts == 1 ? elements - first : length - start);
  const int period = min(length, (long)TILE);
  const Sum carry = start > 0 ? carries[tile - 1] : IDENTITY;
  in += first;
  out += first;

  Sum x[ITEMS];
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) x[i] = i * GROUP + me < size ? read_one(in + i * GROUP + me) : IDENTITY;
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) staged[i * GROUP + me] = x[i];
  SYNC_GROUP();

  // Each work-item scans its own run. The first `continued` elements belong to a row that began before it.
  const int continued = (period - me * ITEMS % period) % period;
  Sum running = IDENTITY;
  int next_row = continued;
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    if (i == next_row) {
      running = IDENTITY;
      next_row += period;
    }
    x[i] = running = running OP staged[me * ITEMS + i];
  }

  const int row_owner = (me * ITEMS + next_row - period) / ITEMS;
  int side = 0;
  for (int reach = 1; reach < GROUP; reach *= 2, side ^= 1) {
    partial[side][me] = running;
    SYNC_GROUP();
    if (me - reach >= row_owner) running = partial[side][me - reach] OP running;
  }
  partial[side][me] = running;
  SYNC_GROUP();

  const Sum before = me > 0 ? partial[side][me - 1] : IDENTITY;
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) staged[me * ITEMS + i] = i < continued ? before OP x[i] : x[i];
  SYNC_GROUP();
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    if (i * GROUP + me < size) write_one(carry OP staged[i * GROUP + me], out + i * GROUP + me);
  }
}
