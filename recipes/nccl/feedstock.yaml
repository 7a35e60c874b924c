# yaml-language-server: $schema=../../schemas/feedstock.schema.json
format: 1
prebuilt: nccl-prebuilt
library: nccl  # the releases are in variants/nccl.yaml
axes: [cuda]
build_number: 1

# Estimates.
costs:
  - {memory_per_compiler_gb: 2, disk_gb: 10, cpu_hours: 6}

# What `verify` holds each package of these names to, whoever built it.
promises:
  libraries:
    - {file: "libnccl.so.*", packages: libnccl, kernels: true}
