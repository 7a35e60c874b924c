"""check_version.py VERSION: libnvinfer loads, and is the release that the package says."""

import ctypes
import sys

major, minor, patch = map(int, sys.argv[1].split(".")[:3])
found = ctypes.CDLL(f"{sys.prefix}/lib/libnvinfer.so.{major}").getInferLibVersion()
assert found == major * (10_000 if major >= 10 else 1_000) + minor * 100 + patch, found
