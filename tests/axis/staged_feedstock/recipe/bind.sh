#!/usr/bin/env bash
set -euxo pipefail

mkdir -p "${SP_DIR}/onnxruntime/capi"
cp python/*.py "${SP_DIR}/onnxruntime"
headers="$("${PYTHON}" -c 'import sysconfig; print(sysconfig.get_path("include"))')"
${CXX} ${CXXFLAGS} ${LDFLAGS} -shared -I"${headers}" python/module.cpp -lonnxruntime \
  -o "${SP_DIR}/onnxruntime/capi/onnxruntime_pybind11_state.so"
