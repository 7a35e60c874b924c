#!/usr/bin/env bash
# Gives each output its share of NVIDIA's wheel.
set -euo pipefail

unzip -qp wheel/*.whl '*.dist-info/*icense.txt' >LICENSE.txt
case "${PKG_NAME}" in
  libnccl) unzip -qj wheel/*.whl '*/lib/libnccl.so.2' -d "${PREFIX}/lib" ;;
  libnccl-devel)
    unzip -q wheel/*.whl 'nvidia/nccl/include/*'
    mkdir -p "${PREFIX}/lib"
    cp -r nvidia/nccl/include "${PREFIX}/"
    ln -s libnccl.so.2 "${PREFIX}/lib/libnccl.so"
    ;;
esac
