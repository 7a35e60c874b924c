#!/usr/bin/env bash
# run_on_gpu.sh VARIANT PACKAGE: the kernel runs on the GPU, and computes what the CPU does.
set -euo pipefail

if [[ "$2" == *-cpp ]]; then
  exec example-saxpy gpu
fi

python - <<'EOF'
import example

x, y = list(range(1000)), list(range(1000, 2000))
if example.saxpy_gpu(2, x, y) != example.saxpy_cpu(2, x, y):
    raise SystemExit("the GPU's result differs from the CPU's")
print(f"the {example.backend()} kernel gave the CPU's result for {len(x)} numbers")
EOF
