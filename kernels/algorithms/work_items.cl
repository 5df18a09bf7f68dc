// What the hand-written kernels share. Each runs in groups of GROUP work-items.

// Gives each work-item `batch` neighbouring items out of `count`.
#define FOR_EACH_ITEM(item, count, batch) \
  for (long item = get_global_id(0) * (batch), end_ = min(item + (batch), count); item < end_; ++item)

#define SYNC_GROUP() barrier(CLK_LOCAL_MEM_FENCE)

static long parts_of(long length, long span) { return (length + span - 1) / span; }
