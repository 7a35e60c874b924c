#!/usr/bin/env bash
# Builds either output, for every release, variant and platform. Both outputs and all Pythons
# configure the core alike, so it compiles once and comes from ccache after that.
set -euo pipefail

tree="${SRC_DIR}/onnxruntime"
build="${SRC_DIR}/build"
switch() { if [[ "$1" == 1 ]]; then echo ON; else echo OFF; fi; }

# Upstream writes the C++ flags into a header that every source includes. A path in them would
# make each object differ between build folders, and between variants.
without_paths() {
  sed -E 's/(-isystem +|-I|-L|-f[a-z]+-prefix-map=)[^ ]+//g' <<<"$1" | xargs
}
CFLAGS="$(without_paths "${CFLAGS}")"
CXXFLAGS="$(without_paths "${CXXFLAGS}")"
# An assembly file asks for an executable stack, which glibc 2.41 refuses to load.
LDFLAGS="${LDFLAGS} -Wl,-z,noexecstack"
export CFLAGS CXXFLAGS LDFLAGS

read -ra options <<<"${CMAKE_ARGS} ${TENSORRT_CMAKE_ARGS:-}"
options+=(
  --compile-no-warning-as-error
  -DCMAKE_BUILD_TYPE=Release
  -DCMAKE_INSTALL_PREFIX="${PREFIX}"
  -DCMAKE_INSTALL_LIBDIR=lib
  -DCMAKE_PREFIX_PATH="${PREFIX}"
  -DCMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES="${PREFIX}/include"
  -DCMAKE_CXX_SCAN_FOR_MODULES=OFF
  -DCMAKE_DISABLE_FIND_PACKAGE_Git=ON
  -DCMAKE_ASM_COMPILER_LAUNCHER="${FEEDSTOCK_LAUNCHER}"
  -DCMAKE_PROJECT_onnxruntime_INCLUDE="${RECIPE_DIR}/project.cmake"
  -Donnxruntime_BUILD_SHARED_LIB=ON
  -Donnxruntime_BUILD_UNIT_TESTS=OFF
  -Donnxruntime_DISABLE_RTTI=OFF
  -Donnxruntime_ENABLE_DLPACK=ON
  -Donnxruntime_USE_TELEMETRY=OFF
)

# Upstream ties DLPack to the Python module, which would give the C++ output another core.
sed -i -E 's/^cmake_dependent_(option\(onnxruntime_ENABLE_DLPACK "[^"]*" ON).*/\1)/' \
  "${tree}/cmake/CMakeLists.txt"

# The benchmark's baseline sets FEEDSTOCK_TUNING=0.
if [[ "${FEEDSTOCK_TUNING:-1}" == 1 ]]; then
  export BLIND_SOURCES="${SRC_DIR}/blind-sources"
  python "${RECIPE_DIR}/find_blind_sources.py" "${tree}" "${BLIND_SOURCES}"
  options+=(-DFEEDSTOCK_TUNING=ON)
  for language in C CXX ASM; do
    options+=("-DCMAKE_${language}_COMPILER_LAUNCHER=bash;${RECIPE_DIR}/share-objects.sh;${FEEDSTOCK_LAUNCHER}")
  done
fi

if [[ "${build_platform:?}" != "${target_platform:?}" ]]; then
  options+=(-DIconv_IS_BUILT_IN=ON -Donnxruntime_CROSS_COMPILING=ON)
fi

if [[ "${FEEDSTOCK_CUDA}" != None ]]; then
  cuda_target=x86_64-linux
  if [[ "${target_platform}" == linux-aarch64 ]]; then cuda_target=sbsa-linux; fi
  # To CMake a bare 120 means machine code and PTX; recent releases read it as machine code alone.
  architectures="${CUDAARCHS}"
  if [[ "${architectures}" != *-real ]]; then architectures+="-real;${CUDAARCHS##*;}-virtual"; fi
  options+=(
    -Donnxruntime_USE_CUDA=ON
    -Donnxruntime_CUDA_MINIMAL="$(switch "${FEEDSTOCK_SLIM}")"
    -Donnxruntime_CUDNN_HOME="${PREFIX}"
    -Donnxruntime_USE_NCCL="$(switch "${FEEDSTOCK_NCCL}")"
    -Donnxruntime_NCCL_HOME="${PREFIX}"
    -Donnxruntime_NVCC_THREADS=1
    -Donnxruntime_FLASH_NVCC_THREADS=1
    -DCUDAToolkit_ROOT="${PREFIX}/targets/${cuda_target}"
    -DCMAKE_CUDA_COMPILER="${CUDACXX}"
    -DCMAKE_CUDA_ARCHITECTURES="${architectures}"
  )
  if [[ "${FEEDSTOCK_SLIM}" == 1 ]]; then
    for kernels in FLASH LEAN MEMORY_EFFICIENT; do
      options+=("-Donnxruntime_USE_${kernels}_ATTENTION=OFF")
    done
  fi
fi

if [[ "${PKG_NAME}" == onnxruntime ]]; then
  options+=(
    -Donnxruntime_ENABLE_PYTHON=ON
    -DPython_EXECUTABLE="${PYTHON}"
    -DPython_INCLUDE_DIR="${PREFIX}/include/python${PY_VER}"
    -DPython_NumPy_INCLUDE_DIR="${SP_DIR}/numpy/_core/include"
  )
  # Upstream asks for Python 3.11 from release 1.24, yet needs nothing that 3.10 lacks.
  sed -i -E 's/(python_requires=">=)3\.11/\13.10/' "${tree}/setup.py"
fi

if [[ "${OFFLINE_DEPENDENCIES}" == 1 ]]; then
  # shellcheck source=offline/prepare.sh
  source "${RECIPE_DIR}/offline/prepare.sh"
else
  # Upstream's pinned, patched dependencies, and never a namesake from the environment.
  options+=(-DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=NEVER)
fi

cmake -S "${tree}/cmake" -B "${build}" "${options[@]}"

# The benchmark builds a fixed sample of the objects and stops.
if [[ -n "${FEEDSTOCK_SAMPLE:-}" ]]; then
  # shellcheck source=/dev/null
  source "${FEEDSTOCK_SAMPLE}"
fi
cmake --build "${build}"

if [[ "${PKG_NAME}" == onnxruntime ]]; then
  # With no --wheel_name_suffix the distribution is `onnxruntime` in every variant, which is the
  # name that dependants ask `pip check` for.
  (cd "${build}" && "${PYTHON}" "${tree}/setup.py" --quiet bdist_wheel)
  "${PYTHON}" -m pip install --no-deps --no-index "${build}"/dist/*.whl
else
  cmake --install "${build}"
fi
