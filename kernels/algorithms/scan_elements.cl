// The arithmetic of a prefix scan. Elements of type In become Sums through DECODE, are joined by the operator
// OP, whose identity is IDENTITY, and become Outs through ENCODE. A Vector holds LANES Sums.
//
// A long axis is cut into parts of `span` elements. One kernel finds each part's total, the totals are
// scanned in their turn, and a second kernel starts each part from the total before it: its carry. The order
// of the operations depends on the shape alone, and no chain of them is long.

#define COMBINE(earlier, later) ((earlier)OP(later))

static Sum read_one(global const In* at) { return DECODE(*at); }
static void write_one(Sum x, global Out* at) { *at = ENCODE(x); }

#if LANES == 1
#define Vector Sum
#define READ_VECTOR(at) read_one(at)
#define WRITE_VECTOR(x, at) write_one(x, at)
#define READ_SUMS(at) (*(at))
#define WRITE_SUMS(x, at) (*(at) = (x))
#else
#define Vector JOIN(Sum, LANES)
#define EXPAND(macro, type, lanes, at) macro(type, lanes, at)
#define EXPAND_STORE(macro, type, lanes, x, at) macro(type, lanes, x, at)
#define READ_VECTOR(at) JOIN(DECODE, LANES)(EXPAND(VECTOR_LOAD, In, LANES, at))
#define WRITE_VECTOR(x, at) EXPAND_STORE(VECTOR_STORE, Out, LANES, JOIN(ENCODE, LANES)(x), at)
#define READ_SUMS(at) JOIN(vload, LANES)(0, at)
#define WRITE_SUMS(x, at) JOIN(vstore, LANES)(x, 0, at)
#endif
