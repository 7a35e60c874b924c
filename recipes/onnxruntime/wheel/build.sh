#!/usr/bin/env bash
# Makes an output of the wheel's core, and of the wheel's TensorRT provider or one compiled here.
set -euo pipefail

# shellcheck source=common.sh
source "${RECIPE_DIR}/wheel/common.sh"
build="${SRC_DIR}/build"
provider=libonnxruntime_providers_tensorrt.so

if [[ "${FEEDSTOCK_COMPILED_PARTS}" == provider || "${FEEDSTOCK_TENSORRT}" != 1 ]]; then
  rm -f "${capi}/${provider}"
fi

if [[ "${FEEDSTOCK_COMPILED_PARTS}" == provider ]]; then
  read -ra options <<<"${CMAKE_ARGS} ${RECIPE_CMAKE_ARGS}"
  if [[ -d "${SRC_DIR}/safeint" ]]; then
    header="$(find "${SRC_DIR}/safeint" -name SafeInt.hpp -print -quit)"
    header="${header:?the source safeint holds no SafeInt.hpp}"
    options+=(-DFETCHCONTENT_SOURCE_DIR_SAFEINT="${header%/*}")
  fi
  cmake -G Ninja -S "${RECIPE_DIR}/wheel" -B "${build}" "${options[@]}" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="${PREFIX}" -DCMAKE_CXX_SCAN_FOR_MODULES=OFF \
    -DCUDA_FOLDER="$(echo "${PREFIX}"/targets/*)" -DWHEEL_LIBRARIES="${capi}"
  cmake --build "${build}" --parallel "${CPU_COUNT}"
  prove_fit "${build}/${provider}"
fi

if [[ "${PKG_NAME}" == onnxruntime ]]; then
  libraries="${SP_DIR}/onnxruntime/capi"
  install_microsofts "${SP_DIR}" "${unpacked}"/*
  echo conda >"$(echo "${SP_DIR}"/onnxruntime*.dist-info)/INSTALLER"
  "${BUILD_PREFIX}/bin/python" "${RECIPE_DIR}/finish_metadata.py" "${SP_DIR}"
  bash "${RECIPE_DIR}/wheel/turn_telemetry_off.sh"
  # rattler-build would start one Python for each file, which takes a minute in all.
  if [[ "${build_platform:?}" == "${target_platform:?}" ]]; then
    "${PYTHON}" -m compileall -q -s "${PREFIX}" "${SP_DIR}/onnxruntime"
  fi
else
  libraries="${PREFIX}/lib"
  install_microsofts "${libraries}" "${capi}"/libonnxruntime*
  cmake -P "${RECIPE_DIR}/wheel/install_cpp.cmake"
  core="${libraries}/libonnxruntime.so.${PKG_VERSION}" switch=libonnxruntime_telemetry_off.so
  if grep -q ORT_DISABLE_TELEMETRY "${core}"; then
    "${CXX}" -x c -shared -fPIC -O2 -Wl,--as-needed,-soname,"${switch}" \
      -o "${libraries}/${switch}" "${RECIPE_DIR}/wheel/telemetry_off.c"
    patchelf --add-needed "${switch}" "${core}"
  fi
fi

if [[ "${FEEDSTOCK_COMPILED_PARTS}" == provider ]]; then
  cp "${build}/${provider}" "${libraries}/"
fi

# An RPATH, unlike a RUNPATH, also serves the libraries that these load. NVIDIA's own have none.
# shellcheck disable=SC2016
search_path='$ORIGIN:$ORIGIN/'"$(realpath --relative-to="${libraries}" "${PREFIX}/lib")"
find "${libraries}" -maxdepth 1 -type f -name '*onnxruntime*.so*' \
  -exec patchelf --force-rpath --set-rpath "${search_path%:*/.}" {} +
