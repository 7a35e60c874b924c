#!/usr/bin/env bash
# Gives each output its libraries from NVIDIA's wheel.
set -euo pipefail

case "${PKG_NAME}" in
  libnvinfer) members=('*/libnvinfer.so.*' '*/libnvinfer_builder_resource*') ;;
  libnvinfer-plugin) members=('*/libnvinfer_plugin.so.*') ;;
  libnvonnxparser) members=('*/libnvonnxparser.so.*') ;;
esac
# libarchive's takes half the time of Info-ZIP's.
bsdunzip -qj wheel/*.whl "${members[@]}" -d "${PREFIX}/lib"
# These build engines for Windows.
rm -f "${PREFIX}"/lib/libnvinfer_builder_resource*_win*
bsdunzip -qj wheel/*.whl '*.dist-info/*LICENSE.txt'
