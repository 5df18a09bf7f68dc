"""The suite's workloads in NumPy, PyTorch, JAX and tinygrad, each in its best ordinary form."""

import importlib.util
import math
import time

import numpy as np


def random_values(shape, seed, low=0.0, high=1.0, dtype=np.float32):
    """The same numbers as random_values in main.cpp."""
    bits = np.arange(math.prod(shape), dtype=np.uint32) + np.uint32(seed * 0x3C6EF372 % 2**32)
    bits *= np.uint32(0x9E3779B1)
    bits ^= bits >> np.uint32(15)
    bits *= np.uint32(0x85EBCA6B)
    bits ^= bits >> np.uint32(13)
    low, high = np.float32(low), np.float32(high)
    values = low + (high - low) * ((bits >> np.uint32(8)).astype(np.float32) * np.float32(2.0**-24))
    if dtype != np.float32:
        values = np.minimum(np.floor(values), high - 1).astype(dtype)
    return values.reshape(shape)


def inputs_of(name, on_gpu):
    def size(gpu, cpu):
        return (2 ** (gpu if on_gpu else cpu),)

    k, side = (16, 4) if on_gpu else (1, 1)
    long, medium, matrix = [(size(28, 24),)], [(size(26, 22),)], [(size(14, 11) + (4096,),)]
    specs = {
        "axpb": long, "sumsq": long, "argmax": long,
        "blackscholes": [(size(26, 22), 5, 30), (size(26, 22), 1, 100), (size(26, 22), 0.25, 10)],
        "softmax": matrix, "layernorm": matrix, "colsum": matrix, "transpose": matrix,
        "adam": medium * 4, "cumsum": medium, "sort": medium, "small": [((1024,),)],
        "nbody": [(size(14, 11) + (3,),)],
        "kmeans": [(size(20, 16) + (16,),), ((64, 16),)],
        "heat100": [((1024, 1024),)],
        "pendulum1000": [(size(20, 14),)] * 2,
        "sgemm": [(size(12, 10) * 2,)] * 2,
        "mlp_step": [((784, 256), -0.05, 0.05), ((256,), -0.05, 0.05), ((256, 10), -0.1, 0.1),
                     ((10,), -0.1, 0.1), ((128, 784),), ((128,), 0, 10, np.int32)],
        "attention": [((3 * k, 384, 64), -1, 1)] * 3,
        "rms_norm_gradient": [((2000 * k, 768), -1, 1), ((768,),), ((2000 * k, 768),)],
        "standardise": [((100_000 * k, 30),)],
        "cross_entropy_gradient": [((500 * k, 5000), -5, 5), ((500 * k,), 0, 5000, np.int32)],
        "logistic_gradient": [((100,), -0.1, 0.1), ((40_000 * k, 100),), ((40_000 * k,), -1, 1)],
        "box_blur": [((1080 * side, 1920 * side),)],
        "game_of_life": [((1000 * side, 1000 * side), 0, 2, np.int8)],
        "newton_roots": [((300_000 * k,), 0.1, 10)],
        "kernel_density": [((2000 * side,),), ((5000 * side,),)],
        "embedding_bag": [((50_000, 96),), ((4000 * k, 20), 0, 50_000, np.int32)],
    }
    arrays = [random_values(shape, seed, *rest) for seed, (shape, *rest) in enumerate(specs[name])]
    if name == "argmax":
        arrays[0][arrays[0].size // 3 * 2] = 2
    return arrays


def python_loop(turns, body, state):
    for _ in range(turns):
        state = body(state)
    return state


def common_workloads(xp, erf, rsqrt, roll, loop=python_loop):
    """The workloads that read the same in every library. `xp` has its maths functions."""

    def blackscholes(spot, strike, years):
        def cdf(x):
            return 0.5 + 0.5 * erf(x * 0.5**0.5)

        spread = 0.3 * xp.sqrt(years)
        d1 = (xp.log(spot / strike) + (0.02 + 0.5 * 0.3**2) * years) / spread
        return spot * cdf(d1) - strike * xp.exp(-0.02 * years) * cdf(d1 - spread)

    def adam(parameter, gradient, mean, square):
        mean = 0.9 * mean + 0.1 * gradient
        square = 0.999 * square + 0.001 * gradient * gradient
        return parameter - 0.001 * mean / (xp.sqrt(square) + 1e-8), mean, square

    def nbody(points):
        offset = points[None] - points[:, None]
        inverse = rsqrt((offset * offset).sum(-1)[..., None] + 0.01)
        return (offset * (inverse * inverse * inverse)).sum(1)

    def diffuse(u):
        return u + 0.2 * (roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u)

    def swing(state):
        velocity = state[1] - 0.01 * xp.sin(state[0])
        return state[0] + 0.01 * velocity, velocity

    return {
        "axpb": lambda x: 2 * x + 3,
        "small": lambda x: 2 * x + 3,
        "sumsq": lambda x: (x * x + 1).sum(),
        "argmax": lambda x: x.argmax(),
        "blackscholes": blackscholes,
        "colsum": lambda x: x.sum(0),
        "adam": adam,
        "cumsum": lambda x: x.cumsum(0),
        "nbody": nbody,
        "kmeans": lambda points, centres: ((points[:, None] - centres) ** 2).sum(-1).argmin(1),
        "heat100": lambda u: loop(100, diffuse, u),
        "pendulum1000": lambda x, v: loop(1000, swing, (x, v)),
        "sgemm": lambda a, b: a @ b,
    }


class Peer:
    """A library: its workloads, and how it takes, waits for and gives back arrays."""

    def __init__(self, workloads, put, wait, get):
        self.workloads, self.put, self.wait, self.get = workloads, put, wait, get

    def measure(self, name, arrays, calls):
        """The median and the first time in milliseconds, and the first result."""
        function, arguments = self.workloads[name], [self.put(array) for array in arrays]

        def timed(count):
            start = time.perf_counter()
            for _ in range(count):
                result = function(*arguments)
            self.wait(result)
            return (time.perf_counter() - start) * 1000 / count, result

        first, result = timed(1)
        timed(calls)
        times = []
        while len(times) < 3 or sum(times) * calls < 200:
            times.append(timed(calls)[0])
        return float(np.median(times)), first, self.get(result[0] if isinstance(result, (tuple, list)) else result)


def numpy_peer(on_gpu):
    if on_gpu:
        return None
    workloads = common_workloads(np, None, lambda x: 1 / np.sqrt(x), np.roll)
    del workloads["blackscholes"]  # NumPy has no erf
    workloads.update(sort=np.sort, transpose=lambda x: np.ascontiguousarray(x.T))
    return Peer(workloads, lambda array: array, lambda result: None, np.asarray)


def torch_peer(on_gpu, compiled):
    import torch
    import torch.nn.functional as F

    def compiled_steps(turns, body, state):
        return python_loop(turns, torch.compile(body), state)

    def loss(p, images, labels):
        return F.cross_entropy(F.relu(images @ p[0] + p[1]) @ p[2] + p[3], labels.long())

    def mlp_step(*t):
        return [p - 0.1 * g for p, g in zip(t[:4], torch.func.grad(loss)(t[:4], *t[4:]))]

    workloads = common_workloads(torch, torch.erf, torch.rsqrt, torch.roll, compiled_steps if compiled else python_loop)
    workloads.update(softmax=lambda x: x.softmax(-1), layernorm=lambda x: F.layer_norm(x, x.shape[-1:]),
                     transpose=lambda x: x.T.contiguous(), sort=lambda x: x.sort()[0], mlp_step=mlp_step)
    if compiled:
        # A loop is compiled a step at a time: written out, it takes minutes to compile.
        workloads = {name: f if name in ("heat100", "pendulum1000") else torch.compile(f, dynamic=False)
                     for name, f in workloads.items()}
    return Peer(workloads, lambda array: torch.from_numpy(array).to("cuda" if on_gpu else "cpu"),
                lambda result: torch.cuda.synchronize() if on_gpu else None, lambda result: result.cpu().numpy())


def jax_applications(jax, jnp, loop):
    def box_blur(image):
        def along(x, axis):
            return sum(jnp.roll(x, shift, axis) for shift in range(-2, 3)) / 5

        return along(along(image, 0), 1)

    def generation(cells):
        column = cells + jnp.roll(cells, 1, 0) + jnp.roll(cells, -1, 0)
        block = column + jnp.roll(column, 1, 1) + jnp.roll(column, -1, 1)
        return ((block == 3) | ((block == 4) & (cells == 1))).astype(jnp.int8)

    def root(target):
        def residual(x):
            return x * jnp.exp(x) - target

        return loop(12, lambda x: x - residual(x) / jax.grad(residual)(x), jnp.log1p(target))

    def rms_norm(x, scale, weights):
        return (x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6) * scale * weights).sum()

    return {
        "attention": lambda q, k, v: jax.nn.softmax(q @ k.mT * 0.125) @ v,
        "rms_norm_gradient": jax.grad(rms_norm, (0, 1)),
        "standardise": lambda x: (x - x.mean(0)) / x.std(0),
        "cross_entropy_gradient": jax.grad(lambda x, y: -jnp.take_along_axis(jax.nn.log_softmax(x), y[:, None], 1).mean()),
        "logistic_gradient": jax.grad(lambda w, x, y: jnp.logaddexp(0, -(x @ w) * y).mean()),
        "box_blur": box_blur,
        "game_of_life": lambda cells: loop(20, generation, cells),
        "newton_roots": jax.vmap(root),
        "kernel_density": lambda x, points: jnp.exp(-50 * (x[:, None] - points) ** 2).mean(1),
        "embedding_bag": lambda table, words: table[words].mean(1),
    }


def jax_peer(on_gpu):
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_default_matmul_precision", "highest")  # float32 accuracy, as in the other libraries

    def loop(turns, body, state):
        return jax.lax.fori_loop(0, turns, lambda _, each: body(each), state)

    def loss(p, images, labels):
        logits = jax.nn.relu(images @ p[0] + p[1]) @ p[2] + p[3]
        return -(jax.nn.one_hot(labels, 10) * jax.nn.log_softmax(logits)).sum(-1).mean()

    workloads = common_workloads(jnp, jax.scipy.special.erf, jax.lax.rsqrt, jnp.roll, loop)
    workloads.update(softmax=jax.nn.softmax, layernorm=jax.nn.standardize, transpose=lambda x: x.T, sort=jnp.sort,
                     mlp_step=lambda *t: [p - 0.1 * g for p, g in zip(t[:4], jax.grad(loss)(t[:4], *t[4:]))],
                     **jax_applications(jax, jnp, loop))
    device = jax.devices("gpu" if on_gpu else "cpu")[0]
    return Peer({name: jax.jit(f) for name, f in workloads.items()}, lambda array: jax.device_put(array, device),
                jax.block_until_ready, np.asarray)


def tinygrad_peer(on_gpu):
    from tinygrad import Device, Tensor, TinyJit

    # tinygrad takes the first OpenCL platform, which may not be clkit's.
    if ("cpu" in Device["CL"].device_name.lower() or "pthread" in Device["CL"].device_name) == on_gpu:
        return None
    workloads = common_workloads(Tensor, Tensor.erf, Tensor.rsqrt, Tensor.roll)
    for name in ("heat100", "pendulum1000"):  # it would write out every step
        del workloads[name]
    workloads.update(softmax=lambda x: x.softmax(-1), layernorm=lambda x: x.layernorm(), transpose=lambda x: x.T.contiguous())
    return Peer({name: TinyJit(f) for name, f in workloads.items()}, lambda array: Tensor(array, device="CL").realize(),
                lambda result: Device["CL"].synchronize(), lambda result: result.numpy())


PEERS = {
    "NumPy": ("numpy", numpy_peer),
    "PyTorch": ("torch", lambda on_gpu: torch_peer(on_gpu, False)),
    "torch.compile": ("torch", lambda on_gpu: torch_peer(on_gpu, True)),
    "JAX": ("jax", jax_peer),
    "tinygrad": ("tinygrad", tinygrad_peer),
}


def load(name, on_gpu):
    """The peer, or None if it is not installed or does not run on this device."""
    module, make = PEERS[name]
    return make(on_gpu) if importlib.util.find_spec(module) else None
