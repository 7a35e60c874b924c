"""Writes model.onnx, y = Relu(x @ x) for a 2x2 x, without needing the onnx package."""

from pathlib import Path


def field(number: int, value: int | str | bytes) -> bytes:
    """One protobuf field. Every number and length here is under 128, and so takes one byte."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    data = value.encode() if isinstance(value, str) else value
    assert len(data) < 128
    return bytes([number << 3 | 2, len(data)]) + data


def node(operator: str, inputs: str, output: str) -> bytes:
    return b"".join(field(1, name) for name in inputs) + field(2, output) + field(4, operator)


def matrix(name: str) -> bytes:
    shape = field(1, field(1, 2)) * 2
    return field(1, name) + field(2, field(1, field(1, 1) + field(2, shape)))


def write_model() -> str:
    nodes = field(1, node("MatMul", "xx", "p")) + field(1, node("Relu", "p", "y"))
    graph = nodes + field(2, "test") + field(11, matrix("x")) + field(12, matrix("y"))
    Path("model.onnx").write_bytes(field(1, 8) + field(7, graph) + field(8, field(2, 17)))
    return "model.onnx"


if __name__ == "__main__":
    write_model()
