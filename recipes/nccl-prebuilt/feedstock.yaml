# yaml-language-server: $schema=../../schemas/feedstock.schema.json
format: 1
origin: prebuilt
library: nccl  # the releases are in variants/nccl.yaml
axes: [cuda]
build_number: 1

costs:
  - {disk_gb: 3}
