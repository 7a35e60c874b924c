# yaml-language-server: $schema=../../schemas/feedstock.schema.json
format: 1
origin: prebuilt
library: tensorrt  # the releases are in variants/tensorrt.yaml
needs_license: true
axes: [cuda]
cuda: ["11.8", "12.9", "13.0"]
build_number: 1

costs:
  # Estimates: the download, its libraries, the packages, and their test environments.
  - {disk_gb: 30, disk_times_sources: 8}

# The promises of recipes/tensorrt bind these packages too.
promises:
  waivers:
    - check: executable stack
      release: "<10.9"
      files: "libnvinfer_builder_resource*"
      reason: NVIDIA's binary asks for it and may not be changed; glibc 2.41 and later refuse it.
