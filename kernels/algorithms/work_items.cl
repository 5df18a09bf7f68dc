// What the hand-written kernels share. Each runs in groups of GROUP work-items.

// Gives each work-item `batch` items out of `count`. Those of a group are neighbours, and stop at `end_`.
#define FOR_EACH_ITEM(item, count, batch)                                     \
  for (long item = (long)get_group_id(0) * GROUP * (batch) + get_local_id(0), \
            end_ = min(item + GROUP * (batch), count);                        \
       item < end_; item += GROUP)

#define SYNC_GROUP() barrier(CLK_LOCAL_MEM_FENCE)

static long parts_of(long length, long span) { return (length + span - 1) / span; }
