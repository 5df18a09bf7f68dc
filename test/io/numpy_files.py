"""NumPy's side of npy_test.cpp.

numpy_files.py write FOLDER   writes each array in each layout, as DTYPE_SHAPE_LAYOUT.npy
numpy_files.py check FOLDER   checks the files DTYPE_SHAPE.npy that clkit wrote
"""
import itertools
import pathlib
import sys

import numpy as np

DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()
SHAPES = {"scalar": (), "empty": (3, 0), "vector": (5,), "block": (2, 3, 4)}

command, folder = sys.argv[1], pathlib.Path(sys.argv[2])
for dtype, (name, shape) in itertools.product(DTYPES, SHAPES.items()):
    count = int(np.prod(shape))
    array = (np.arange(count) % 2 if dtype == "bool" else np.arange(count) + 7).astype(dtype).reshape(shape)
    if command == "write":
        layouts = itertools.product((1, 2, 3), "<>", "CF")
        for layout, (version, byte_order, order) in enumerate(layouts):
            with open(folder / f"{dtype}_{name}_{layout}.npy", "wb") as file:
                stored = array.astype(array.dtype.newbyteorder(byte_order), order=order)
                np.lib.format.write_array(file, stored, (version, 0))
    else:
        path = folder / f"{dtype}_{name}.npy"
        loaded = np.load(path)
        assert (loaded.dtype, loaded.shape) == (array.dtype, shape) and (loaded == array).all(), path
        assert (path.stat().st_size - array.nbytes) % 64 == 0, path
