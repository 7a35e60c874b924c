# shellcheck shell=bash
# For releases that configure with no network: puts the listed sources and conda packages where
# upstream expects its downloads. Sourced by build.sh, whose `options` it extends.

# onnx's sdist and upstream's patch for it disagree about line endings.
onnx_patch="${tree:?}/cmake/patches/onnx/onnx.patch"
sed -n 's|^+++ b/||p' "${onnx_patch}" | tr -d '\r' | while read -r file; do
  if [[ -f "${SRC_DIR}/onnx/${file}" ]]; then sed -i 's/\r$//' "${SRC_DIR}/onnx/${file}"; fi
done
tr -d '\r' <"${onnx_patch}" | patch --ignore-whitespace -p1 -d "${SRC_DIR}/onnx"

# From TensorRT 10.11, NV_TENSORRT_MAJOR and its kin are aliases, which upstream cannot read.
sed -i -E 's/"define NV_TENSORRT_(MAJOR|MINOR|PATCH) \* \+/"define [A-Z_]*T_\1[A-Z_]* +/' \
  "${tree}/cmake/onnxruntime_providers_tensorrt.cmake"

# Debian's tarball has no sample models, and upstream's copy of an empty list fails.
# shellcheck disable=SC2016  # the variable is CMake's
sed -i 's|"${ONNXRUNTIME_ROOT}/python/datasets/\*.pb"|& "${ONNXRUNTIME_ROOT}/python/datasets/*.py"|' \
  "${tree}/cmake/onnxruntime_python.cmake"

safeint_header="$(find "${SRC_DIR}/safeint" -name SafeInt.hpp -print -quit)"
if [[ -z "${safeint_header}" ]]; then
  echo "error: the source 'safeint' holds no SafeInt.hpp"
  exit 1
fi

mkdir -p "${SRC_DIR}/cutlass"
if [[ "${FEEDSTOCK_CUDA}" != None && "${FEEDSTOCK_SLIM}" != 1 ]]; then
  python -m zipfile -e "${SRC_DIR}"/cudnn_frontend/*.whl "${SRC_DIR}/cudnn_frontend"
  # These kernels include headers from cutlass's examples, which its conda package leaves out.
  options+=(-Donnxruntime_USE_MEMORY_EFFICIENT_ATTENTION=OFF)
fi

options+=(
  -DFETCHCONTENT_FULLY_DISCONNECTED=ON
  -DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=ALWAYS
  -DFETCHCONTENT_SOURCE_DIR_ONNX="${SRC_DIR}/onnx"
  -DFETCHCONTENT_SOURCE_DIR_EIGEN="${RECIPE_DIR}/offline/eigen"
  -DFETCHCONTENT_SOURCE_DIR_CUDNN_FRONTEND="${RECIPE_DIR}/offline/cudnn_frontend"
  -DFETCHCONTENT_SOURCE_DIR_CUTLASS="${SRC_DIR}/cutlass"
  -DONNX_CUSTOM_PROTOC_EXECUTABLE="${BUILD_PREFIX}/bin/protoc"
  -Dsafeint_SOURCE_DIR="$(dirname "${safeint_header}")"
  -Donnxruntime_ENABLE_CPUINFO=OFF
)
