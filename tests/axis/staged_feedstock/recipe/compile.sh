#!/usr/bin/env bash
set -euxo pipefail

cmake -S . -B build -G Ninja ${CMAKE_ARGS} -Donnxruntime_USE_CUDA="${WITH_CUDA}"
cmake --build build
cmake --install build
