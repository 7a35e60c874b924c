format: 1
origin: repackaged
prebuilt: tensorrt-prebuilt
library: tensorrt  # the releases are in variants/tensorrt.yaml
needs_license: true
axes: [cuda]
build_number: 0

costs:
  - {disk_gb: 50, cpu_hours: 1}
