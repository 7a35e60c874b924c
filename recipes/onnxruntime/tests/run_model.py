"""Runs a model on the CPU, and checks its output."""

import numpy as np
import onnxruntime
from write_model import write_model

x = np.array([[1, -2], [3, 4]], dtype=np.float32)
session = onnxruntime.InferenceSession(write_model(), providers=["CPUExecutionProvider"])
(y,) = session.run(None, {"x": x})
np.testing.assert_array_equal(y, [[0, 0], [15, 10]])
print("right output; compiled in:", onnxruntime.get_available_providers())
