"""The reference package's side of safetensors_test.cpp. It needs: pip install safetensors numpy ml_dtypes

safetensors_reference.py write FILE          writes a tensor of each dtype and shape, and metadata
safetensors_reference.py compare FILE FILE   checks that two files hold the same
"""
import sys

import ml_dtypes
import numpy as np
import safetensors.numpy

DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64".split()
SHAPES = {"scalar": (), "empty": (3, 0), "block": (2, 3, 4)}


def contents(path):
    with open(path, "rb") as data, safetensors.safe_open(path, "numpy") as file:
        return dict(safetensors.deserialize(data.read())), file.metadata()


if sys.argv[1] == "write":
    arrays = {
        f"{dtype} {name}": np.arange(np.prod(shape)).astype(getattr(ml_dtypes, dtype, dtype)).reshape(shape)
        for dtype in DTYPES
        for name, shape in SHAPES.items()
    }
    safetensors.numpy.save_file(arrays, sys.argv[2], {'"\\\n': "größe"})
else:
    assert contents(sys.argv[2]) == contents(sys.argv[3])
    print(len(contents(sys.argv[2])[0]), "tensors agree")
