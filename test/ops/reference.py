"""NumPy as the reference for clkit's ops. numpy.cpp starts it with the path of a .npy file, and sends lines:

    let NAME EXPRESSION    binds NAME for later expressions
    save NAME EXPRESSION   binds NAME, and saves the array to the file
    check DTYPE EXPRESSION compares the array in the file, which stands for a tensor of DTYPE

The answer to each is a line that is empty, or says what is wrong.
"""

import math
import sys
import warnings

import numpy as np

# NumPy has no bfloat16, so float32 arrays stand in for it. Their expected values are rounded in `compare`.
BFLOAT16_EPS = 2.0**-7


def to_bfloat16(x):
    fraction, exponent = np.frexp(np.asarray(x, np.float64))
    digits = np.minimum(8, exponent + 133)  # fewer in subnormal numbers
    return np.ldexp(np.rint(np.ldexp(fraction, digits)), exponent - digits).astype(np.float32)


# Inputs. Their dtypes are names, as clkit spells them.


def convert(x, dtype):
    return to_bfloat16(x) if dtype == "bfloat16" else np.asarray(x).astype(dtype)


def sample(shape, dtype="float32", seed=0, scale=3):
    """Random elements: normal ones for floating point, and small ones, many of them equal, for the rest."""
    random = np.random.RandomState(seed)
    if "float" in dtype:
        return convert(scale * random.standard_normal(shape), dtype)
    return convert(random.randint(-9 if dtype.startswith("int") else 0, 2 if dtype == "bool" else 10, shape), dtype)


def edges(dtype):
    """The values at which arithmetic tends to go wrong."""
    if dtype == "bool":
        return np.array([False, True])
    if "int" in dtype:
        limits = np.iinfo(dtype)
        values = [0, 1, 2, 3, 4, 7, 9, limits.bits - 1, limits.bits, limits.bits + 1, 100]
        values += [limits.max // 2 + 1, limits.max - 1, limits.max]
        return np.array(values + ([-1, -2, -4, -9, limits.min + 1, limits.min] if limits.min else []), dtype)
    limits = np.finfo("float32" if dtype == "bfloat16" else dtype)
    largest = float(limits.max) * (1 - BFLOAT16_EPS / 2 if dtype == "bfloat16" else 1)
    values = [0, float(limits.tiny) / 4, limits.tiny, 1e-3, 0.1, 0.5, 0.75, 1, 1.5, 2, 2.5, 4, 9, 88, 1e4, largest]
    return convert(values + [-float(value) for value in values] + [np.inf, -np.inf, np.nan], dtype)


def pairs(dtype):
    """Two rows: every pair of edge values, and then ordinary values mixed with random bit patterns."""
    grid = np.reshape(np.meshgrid(edges(dtype), edges(dtype)), (2, -1))
    random, shape = np.random.RandomState(1), (2, 4002)
    wild = np.frombuffer(random.bytes(math.prod(shape) * grid.itemsize), grid.dtype).reshape(shape)
    wild = wild.view("uint8") > 127 if dtype == "bool" else convert(wild * wild.dtype.type(1), dtype)  # no signalling NaN
    return np.hstack([grid, np.where(random.rand(*shape) < 0.4, wild, sample(shape, dtype))])


def hardest_pairs(dtype):
    """Two rows, with each edge value beside itself, zero, and minus one or all ones."""
    x = edges(dtype)
    return np.stack([np.tile(x, 3), np.concatenate([x, np.zeros_like(x), convert(np.full(len(x), -1), dtype)])])


def beside_multiples(dtype):
    """Dividends on or next to multiples of a row of divisors, which is the last row. Both grow to every width."""
    random, limits = np.random.RandomState(2), np.iinfo(dtype)

    def growing(count):
        values = random.randint(limits.min, limits.max, count, dtype)
        return values >> np.linspace(limits.bits - 1, 0, count).astype(dtype)

    divisors = growing(509)
    multiples = growing(251)[:, None] // divisors * divisors
    return np.vstack([multiples + np.choose(random.randint(3, size=multiples.shape), [0, 1, divisors - 1]), divisors])


# Expected results. A plain array must match exactly, the sign of a zero included.


class Near:
    """`value` in `dtype`, give or take `ulps` units in its last place and `slack` more."""

    def __init__(self, value, dtype, ulps=0, slack=0):
        self.value, self.dtype, self.ulps, self.slack = np.asarray(value), np.dtype(dtype), ulps, slack


def floating(x):
    """`x` in the dtype that JAX gives its quotients."""
    x = np.asarray(x)
    return x if x.dtype.kind == "f" else x.astype("float64" if x.itemsize == 8 else "float32")


def numeric(x):
    return x.astype("int32") if x.dtype == bool else x


def precise(function, *operands, ulps=0, slack=0):
    """`function` in the widest floats that NumPy has, as the result for `operands`."""
    operands = [floating(x) for x in operands]
    return Near(function(*[x.astype(np.longdouble) for x in operands]), operands[0].dtype, ulps, slack)


def summed(function, *operands, steps):
    """A sum of products, whose rounding error is at most `steps` epsilons of the sum of their sizes."""
    dtype = operands[0].dtype
    if dtype.kind != "f":
        return function(*operands)
    eps = np.finfo(np.promote_types(dtype, "float32")).eps
    return precise(function, *operands, ulps=1, slack=steps * eps * function(*[abs(x).astype(float) for x in operands]))


def truncated(x, dtype):
    """Floats as integers, which NumPy leaves open out of range. They saturate at 32 bits or more, then wrap."""
    limits = np.iinfo(dtype if np.dtype(dtype).itemsize >= 4 else "int32")
    whole = [int(min(max(value, limits.min), limits.max)) if value == value else 0 for value in x.ravel().tolist()]
    return np.array(whole, limits.dtype).astype(dtype).reshape(x.shape)


def next_after(x, y, dtype):
    step = np.nextafter(x, y)
    if dtype != "bfloat16":
        return np.where(x == y, y, step)
    # A step of float32, carried on to the next bfloat16.
    bits = step.view(np.uint32) + np.where(abs(step) > abs(x), 0xFFFF, 0).astype(np.uint32)
    return (bits & 0xFFFF0000).view(np.float32)


def erf(x):
    return np.vectorize(math.erf, otypes=[float])(x.astype(float))


def logsumexp(x, axis=None, keepdims=False):
    return np.logaddexp.reduce(x.ravel() if axis is None else x, axis or 0, keepdims=keepdims)


def assigned(x, subscripts, values):
    x = x.copy()
    x[subscripts] = values
    return x


def threefry(key, counters):
    """Threefry-2x32-20 of each 64-bit counter, as 64 bits."""
    words = [int(key[0]), int(key[1]), int(key[0]) ^ int(key[1]) ^ 0x1BD11BDA]

    def block(counter):
        state = [counter >> 32, counter % 2**32]
        for group in range(6):
            state = [(state[0] + words[group % 3]) % 2**32, (state[1] + words[(group + 1) % 3] + group) % 2**32]
            for bits in () if group == 5 else ((13, 15, 26, 6), (17, 29, 16, 24))[group % 2]:
                state[0] = sum(state) % 2**32
                state[1] = state[0] ^ (state[1] << bits | state[1] >> 32 - bits) % 2**32
        return state[0] << 32 | state[1]

    return np.array([block(int(counter)) for counter in counters], np.uint64)


def is_near(actual, expected, dtype):
    limits = np.finfo(expected.dtype)
    eps = BFLOAT16_EPS if dtype == "bfloat16" else limits.eps
    # 16-bit floats are computed in float32, and rounded once.
    ulps = min(expected.ulps, 0.51) if "16" in dtype else expected.ulps
    exact = expected.value.astype(np.longdouble)
    unit = np.ldexp(np.longdouble(eps), np.frexp(np.maximum(abs(exact), limits.tiny))[1] - 1)
    return abs(actual - exact) <= ulps * unit + expected.slack


def compare(actual, dtype, expected):
    is_exact = not isinstance(expected, Near)
    if is_exact:
        expected = Near(expected, np.asarray(expected).dtype)
    value = expected.value
    if (actual.dtype, actual.shape) != (expected.dtype, value.shape):
        return f"got {dtype}{list(actual.shape)}, expected {expected.dtype}{list(value.shape)}"
    rounded = to_bfloat16(value) if dtype == "bfloat16" else value.astype(actual.dtype)
    matches = actual == rounded
    if actual.dtype.kind == "f":
        matches &= np.signbit(actual) == np.signbit(rounded)
        matches |= np.isnan(actual) & np.isnan(rounded)
        if not is_exact:
            matches |= is_near(actual, expected, dtype) & np.isfinite(value)
    wrong = np.flatnonzero(~matches)
    shown = [f"element {i} is {actual.flat[i]!r}, not {rounded.flat[i]!r}" for i in wrong[:3]]
    return f"{len(wrong)} of {actual.size} differ: {'; '.join(shown)}" if shown else ""


def serve(path):
    names = dict(globals())
    for line in sys.stdin:
        command, word, expression = line.split(" ", 2)
        try:
            value = eval(expression, names)
            if command == "check":
                answer = compare(np.load(path), word, value)
            else:
                names[word], answer = value, ""
                if command == "save":
                    np.save(path, value)
        except Exception as error:
            answer = repr(error)
        print(answer, flush=True)


warnings.simplefilter("ignore")  # overflow and division by zero are what the tests are after
serve(sys.argv[1])
