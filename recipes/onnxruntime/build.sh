#!/usr/bin/env bash
# Configures with upstream's CMake files, and compiles all but the Python module.
set -euo pipefail

tree="${SRC_DIR}/onnxruntime"
build="${SRC_DIR}/build"

if [[ "${FEEDSTOCK_COMPILED_PARTS}" == core ]]; then
  # No kernel is compiled, but upstream's CMake files ask for an architecture.
  export CUDAARCHS=80-real
fi

# CMake finds Python's headers through two links, which install.sh points at each package's Python.
python="${BUILD_PREFIX}/bin/python"
mkdir "${SRC_DIR}/python"
ln -s "$("${python}" -c 'import sysconfig; print(sysconfig.get_path("include"))')" "${SRC_DIR}/python/include"
ln -s "$("${python}" -c 'import numpy; print(numpy.get_include())')" "${SRC_DIR}/python/numpy"

# An assembly file asks for an executable stack, which glibc 2.41 refuses to load.
export LDFLAGS="${LDFLAGS} -Wl,-z,noexecstack"

read -ra options <<<"${CMAKE_ARGS} ${RECIPE_CMAKE_ARGS} ${TENSORRT_CMAKE_ARGS:-}"
options+=(
  -G Ninja
  --compile-no-warning-as-error
  -DCMAKE_BUILD_TYPE=Release
  -DCMAKE_INSTALL_PREFIX="${PREFIX}"
  -DCMAKE_INSTALL_LIBDIR=lib
  -DCMAKE_PREFIX_PATH="${PREFIX}"
  -DCMAKE_CXX_SCAN_FOR_MODULES=OFF
  -DCMAKE_DISABLE_FIND_PACKAGE_Git=ON
  -DCMAKE_PROJECT_onnxruntime_INCLUDE_BEFORE="${RECIPE_DIR}/targets.cmake"
  -Donnxruntime_BUILD_SHARED_LIB=ON
  -Donnxruntime_BUILD_UNIT_TESTS=OFF
  -Donnxruntime_DISABLE_RTTI=OFF
  -Donnxruntime_USE_TELEMETRY=OFF
  -Donnxruntime_ENABLE_PYTHON=ON
  -DPython_EXECUTABLE="${python}"
  -DPython_INCLUDE_DIR="${SRC_DIR}/python/include"
  -DPython_NumPy_INCLUDE_DIR="${SRC_DIR}/python/numpy"
)

if [[ "${build_platform:?}" != "${target_platform:?}" ]]; then
  options+=(-DIconv_IS_BUILT_IN=ON -Donnxruntime_CROSS_COMPILING=ON)
fi

if [[ "${FEEDSTOCK_CUDA}" != None ]]; then
  cuda_target=x86_64-linux
  if [[ "${target_platform}" == linux-aarch64 ]]; then cuda_target=sbsa-linux; fi
  # Upstream takes plain numbers, and makes their architecture-specific forms itself.
  architectures="${CUDAARCHS//a-real/-real}"
  options+=(
    -Donnxruntime_USE_CUDA=ON
    -Donnxruntime_CUDNN_HOME="${PREFIX}"
    # Each thread of nvcc takes up to 6 GB on the cutlass kernels.
    -Donnxruntime_NVCC_THREADS=1
    -Donnxruntime_FLASH_NVCC_THREADS=1
    -DCUDAToolkit_ROOT="${PREFIX}/targets/${cuda_target}"
    -DCMAKE_CUDA_COMPILER="${BUILD_PREFIX}/bin/nvcc"
    -DCMAKE_CUDA_ARCHITECTURES="${architectures}"
  )
fi

# begin tuning
if [[ "${FEEDSTOCK_TUNING:-0}" == 1 ]]; then
  # shellcheck source=tuning/options.sh
  source "${RECIPE_DIR}/tuning/options.sh"
fi
# end tuning

cmake -S "${tree}/cmake" -B "${build}" "${options[@]}"
cmake --build "${build}" --parallel "${CPU_COUNT}"

cd "${build}"
if grep -q '/Python\.h$' <(ninja -t deps); then
  echo "error: a target other than the Python module includes Python.h, and so fits one Python alone"
  exit 1
fi
# Each package gets a copy of this folder and new environments, which ninja would take for changes.
# So it is asked now what is left to do for the module.
ninja -t commands onnxruntime_pybind11_state | grep -vxFf <(ninja -t commands) >module-commands.txt
find . -name '*.gch' -delete # they are most of what would be copied
