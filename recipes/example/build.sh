#!/usr/bin/env bash
set -euo pipefail

read -ra options <<<"${CMAKE_ARGS}"
if [[ "${FEEDSTOCK_CUDA}" != None ]]; then
  options+=(-DEXAMPLE_CUDA=ON)
fi
if [[ "${PKG_NAME}" == example ]]; then
  options+=(-DEXAMPLE_PYTHON="${PY_VER}")
fi

cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="${PREFIX}" "${options[@]}"
cmake --build build
cmake --install build
