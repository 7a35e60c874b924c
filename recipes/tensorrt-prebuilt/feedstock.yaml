format: 1
origin: prebuilt
library: tensorrt  # the releases are in variants/tensorrt.yaml
needs_license: true
axes: [cuda]
cuda: ["11.8"]  # the catalogue has wheels only for TensorRT 8.5
build_number: 0

costs:
  - {disk_gb: 8}
