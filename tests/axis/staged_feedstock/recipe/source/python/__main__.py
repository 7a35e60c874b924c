from . import tensorrt_version

print("TensorRT's version:", tensorrt_version())
assert tensorrt_version() >= 0, "the TensorRT provider does not load"
