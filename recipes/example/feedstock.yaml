# yaml-language-server: $schema=../../schemas/feedstock.schema.json
format: 1
axes: [cuda]
build_number: 0

# The sources are in this folder, so the release lists none.
releases:
  "1.0.0": {}

costs:
  - {memory_per_compiler_gb: 0.5, disk_gb: 1, cpu_hours: 0.02}
  - {packages_gb: 0.002}
  - {markers: cuda, disk_gb: 3}

# What `verify` holds each package to.
promises:
  libraries:
    - {file: "*example.so"}
    - {file: "*example.so", markers: cuda, kernels: true}
  gpu_tests:
    - {script: verify/run_on_gpu.sh, markers: cuda}
