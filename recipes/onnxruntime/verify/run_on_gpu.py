"""run_on_gpu.py VARIANT PACKAGE: each promised provider runs a whole model, and rightly.

A session lists providers that did none of the work, so only its profile is believed. The models
are encoded by hand, because the environment under test has no onnx package.
"""

import json
import sys

import numpy as np
import onnxruntime

CPU, CUDA, TENSORRT = (f"{name}ExecutionProvider" for name in ("CPU", "CUDA", "Tensorrt"))
WIDTH = 8


class Failure(Exception):
    pass


def field(number, value):
    """One protobuf field, whose number, value or length is under 2**14."""
    data = value.encode() if isinstance(value, str) else value
    count = data if isinstance(data, int) else len(data)
    varint = bytes([count] if count < 128 else [count & 127 | 128, count >> 7])
    if isinstance(data, int):
        return bytes([number << 3]) + varint
    return bytes([number << 3 | 2]) + varint + data


def matrix(name, rows):
    sizes = (field(2 if isinstance(size, str) else 1, size) for size in (rows, WIDTH))
    shape = b"".join(field(1, size) for size in sizes)
    return field(1, name) + field(2, field(1, field(1, 1) + field(2, shape)))


def node(operator, inputs, output):
    names = b"".join(field(1, name) for name in inputs)
    return field(1, names + field(2, output) + field(3, operator) + field(4, operator))


def model(rows):
    """y = Relu(x @ w), where x has `rows` rows: a number, or a name for any number."""
    graph = node("MatMul", "xw", "p") + node("Relu", "p", "y") + field(2, "probe")
    graph += field(11, matrix("x", rows)) + field(11, matrix("w", WIDTH))
    graph += field(12, matrix("y", rows))
    return field(1, 7) + field(7, graph) + field(8, field(2, 13))


def inputs(rows):
    # Small whole numbers stay exact in TF32, so the outputs can be compared closely.
    random = np.random.RandomState(rows)
    shapes = {"x": (rows, WIDTH), "w": (WIDTH, WIDTH)}
    return {name: random.randint(-8, 9, shape).astype(np.float32) for name, shape in shapes.items()}


def open_session(content, provider, settings):
    options = onnxruntime.SessionOptions()
    options.enable_profiling = True
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    try:
        return onnxruntime.InferenceSession(
            content, options, providers=[(provider, settings)], enable_fallback=0
        )
    except Exception as error:
        # Older releases try again with other providers, and that error hides the first.
        while error.__context__:
            error = error.__context__
        raise Failure(f"{provider} cannot take the model: {error}") from None


def prove(session, content, provider, batches):
    """Returns how many kernels the provider ran."""
    session.disable_fallback()
    reference = onnxruntime.InferenceSession(content, providers=[CPU])
    for feed in map(inputs, batches):
        if not np.allclose(session.run(None, feed)[0], reference.run(None, feed)[0], atol=1e-3):
            raise Failure(f"the output of {provider} differs from the CPU's")
    with open(session.end_profiling()) as file:
        events = [event.get("args", {}) for event in json.load(file)]
    ran = [event["provider"] for event in events if event.get("provider")]
    if set(ran) != {provider}:
        found = ", ".join(sorted(set(ran))) or "no provider"
        raise Failure(f"fallback: {provider} was asked for, and the profile shows {found}")
    return len(ran)


def trials(markers):
    if "slim" not in markers:
        yield CUDA, "fixed", 4, {}, [4]
    if "tensorrt" in markers:
        yield TENSORRT, "fixed", 4, {}, [4]
        # A profile names the dynamic inputs only: w has none.
        rows = {"min": 1, "opt": 4, "max": 16}
        profile = {f"trt_profile_{key}_shapes": f"x:{n}x{WIDTH}" for key, n in rows.items()}
        yield TENSORRT, "dynamic", "batch", profile, list(rows.values())


def main(variant):
    for provider, kind, rows, settings, batches in trials(variant.split("_")):
        content = model(rows)
        count = prove(open_session(content, provider, settings), content, provider, batches)
        print(f"{provider} ran all {count} kernels of the {kind}-shape model, as the CPU would")


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except Failure as failure:
        sys.exit(str(failure))
