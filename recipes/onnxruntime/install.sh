#!/usr/bin/env bash
# Installs the C++ library that build.sh compiled, or adds the module for one Python and installs that.
set -euo pipefail

tree="${SRC_DIR}/onnxruntime"
cd "${SRC_DIR}/build"

build_module() {
  ln -sfn "${PREFIX}/include/python${PY_VER}"* "${SRC_DIR}/python/include"
  ln -sfn "${SP_DIR}/numpy/_core/include" "${SRC_DIR}/python/numpy"
  # The commands are in their order, and the last one links. The module's objects compile at once.
  local object='-o [^ ]*/onnxruntime_pybind11_state\.dir/[^ ]*\.o '
  bash -e <(sed -e "\\#${object}#d" -e '$d' -e 's/.*/(&)/' module-commands.txt)
  grep -e "${object}" module-commands.txt | xargs -d '\n' -n 1 -P "${CPU_COUNT}" bash -c
  bash -e <(tail -n 1 module-commands.txt | sed 's/.*/(&)/')
}

install_wheel() {
  local python="${PYTHON:?}" name=onnxruntime options=()
  if [[ "${build_platform:?}" != "${target_platform:?}" ]]; then
    local machine="${target_platform#linux-}"
    python="${BUILD_PREFIX}/bin/python"
    options+=(--plat-name "linux_${machine/#64/x86_64}")
  fi
  if [[ "${FEEDSTOCK_CUDA}" != None ]]; then
    name=onnxruntime-gpu
    options+=(--wheel_name_suffix=gpu --cuda_version="${FEEDSTOCK_CUDA}")
  fi
  "${python}" "${tree}/setup.py" --quiet bdist_wheel "${options[@]}"
  # pip would record the work folder in each .pyc file, and the hashes that follow from it in RECORD.
  "${python}" -m pip install --no-compile --no-deps --no-index --ignore-requires-python \
    --find-links dist "${name}"
  rm "${SP_DIR}"/onnxruntime*.dist-info/RECORD
  "${python}" -m compileall -q -s "${PREFIX}" "${SP_DIR}/onnxruntime"
  "${python}" "${RECIPE_DIR}/finish_metadata.py" "${SP_DIR}" "${PY_VER}"
}

if [[ "${PKG_NAME}" == onnxruntime ]]; then
  libraries="${SP_DIR}/onnxruntime/capi"
  build_module
  install_wheel
else
  libraries="${PREFIX}/lib"
  cmake --install .
  # Dependants of conda-forge's package include <onnxruntime/core/session/...>.
  cp -R "${tree}/include/onnxruntime" "${PREFIX}/include/"
fi

if [[ "${FEEDSTOCK_COMPILED_PARTS}" == core ]]; then
  # shellcheck source=wheel/common.sh
  source "${RECIPE_DIR}/wheel/common.sh"
  prove_fit "${SRC_DIR}/build/libonnxruntime.so"
  install_microsofts "${libraries}" "${capi}/libonnxruntime_providers_cuda.so"
fi
