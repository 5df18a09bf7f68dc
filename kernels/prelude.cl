// The start of every generated program.

// Some drivers print warnings on stderr, even with -w.
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define CLANG_ON_CPU
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

// Goes before a loop that the driver would only be slower to build if it unrolled it.
#define ROLLED _Pragma("unroll 1")

// The name of a function for the type T, in the files that are included once a type.
#define FOR_T(name) JOIN(name##_, T)

// True if a condition holds in some lane. This is one test, where PoCL's `any` branches on each pair of
// lanes.
#define SOME(condition) JOIN(SOME_OF_, LANES)(condition)
#define SOME_OF_(mask) ((mask) != 0)
#define SOME_OF_2(mask) (as_ushort(convert_char2(mask)) != 0)
#define SOME_OF_4(mask) (as_uint(convert_char4(mask)) != 0)
#define SOME_OF_8(mask) (as_ulong(convert_char8(mask)) != 0)
#define SOME_OF_16(mask) SOME_OF_8(convert_char16(mask).lo | convert_char16(mask).hi)

#define LANE_NUMBERS_2(type) (type)(0, 1)
#define LANE_NUMBERS_4(type) (type)(0, 1, 2, 3)
#define LANE_NUMBERS_8(type) (type)(0, 1, 2, 3, 4, 5, 6, 7)
#define LANE_NUMBERS_16(type) (type)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

// Vectors of `n` elements at the address `p`. A GPU moves one in a single access only if it is aligned,
// so LOAD and STORE find out at run time where the compiler could not.
#define IS_ALIGNED(type, n, p) ((size_t)(p) % sizeof(type##n) == 0)
#define LOAD_ALIGNED(type, n, p) (*(global const type##n*)(p))
#define LOAD(type, n, p) (IS_ALIGNED(type, n, p) ? LOAD_ALIGNED(type, n, p) : vload##n(0, p))
#define STORE_ALIGNED(type, n, x, p) (void)(*(global type##n*)(p) = (x))
#define STORE(type, n, x, p) (IS_ALIGNED(type, n, p) ? STORE_ALIGNED(type, n, x, p) : vstore##n(x, 0, p))

// One access at any address, for CPUs. PoCL makes several of each vload and vstore.
#define PACKED(type, n)            \
  struct __attribute__((packed)) { \
    type##n vector;                \
  }
#define LOAD_UNALIGNED(type, n, p) (((global const PACKED(type, n)*)(p))->vector)
#define STORE_UNALIGNED(type, n, x, p) (void)(((global PACKED(type, n)*)(p))->vector = (x))

// The `n` elements from `start` on, of the vectors `a` and `b` laid end to end in the array `pair`.
#define WINDOW(type, n, pair, a, b, start) \
  (pair[0] = (a), pair[1] = (b), ((PACKED(type, n)*)((type*)pair + (start)))->vector)

// A store past the cache, which saves a CPU from first reading the memory that it overwrites.
#ifdef __clang__
#define STREAM(type, n, x, p)                                                    \
  (IS_ALIGNED(type, n, p) ? __builtin_nontemporal_store(x, (global type##n*)(p)) \
                          : STORE_UNALIGNED(type, n, x, p))
#else
#define STREAM STORE_UNALIGNED
#endif

// Asks a CPU for the memory `ahead` elements after `p`, which may lie outside the array. PoCL ignores the
// built-in `prefetch`.
#ifdef CLANG_ON_CPU
#define PREFETCH(p, ahead) __builtin_prefetch((const void*)((size_t)(p) + (ahead) * sizeof *(p)), 0, 2)
#else
#define PREFETCH(p, ahead)
#endif
