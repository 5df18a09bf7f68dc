// Counts the NaNs and infinities that each work-item meets. The host defines REAL as float or double.
kernel void count_non_finite(global const REAL* numbers, ulong count, global ulong* counts) {
  // Each work-group takes a stretch of the numbers, and its items read them side by side.
  const ulong stretch = (count + get_num_groups(0) - 1) / get_num_groups(0);
  const ulong start = get_group_id(0) * stretch;
  const ulong end = min(start + stretch, count);
  ulong found = 0;
  for (ulong i = start + get_local_id(0); i < end; i += get_local_size(0)) found += !isfinite(numbers[i]);
  counts[get_global_id(0)] = found;
}
