from .capi.onnxruntime_pybind11_state import tensorrt_version

__all__ = ["tensorrt_version"]
