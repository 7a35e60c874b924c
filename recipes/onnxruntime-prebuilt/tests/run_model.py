"""Runs the wheel's own sigmoid model on the CPU and checks its output."""

import numpy as np
import onnxruntime
from onnxruntime.datasets import get_example

model = get_example("sigmoid.onnx")
session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
x = np.linspace(-3, 3, 60, dtype=np.float32).reshape(3, 4, 5)
(y,) = session.run(None, {"x": x})
np.testing.assert_allclose(y, 1 / (1 + np.exp(-x)), rtol=1e-4)
print("right output from", onnxruntime.__version__)
