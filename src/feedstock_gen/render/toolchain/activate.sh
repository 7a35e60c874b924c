# shellcheck shell=bash
# Sourced before every build script: clean output, the job count, the right nvcc, and ccache.

feedstock_root="$(dirname "${SRC_DIR}")"

# rattler-build clears the environment, and copies script.env into the package. Settings that
# belong to the machine (the cache, its password, the job count) come through this file instead.
if [[ -f "${feedstock_root}/../../machine.env" ]]; then
  # shellcheck source=/dev/null
  source "${feedstock_root}/../../machine.env"
fi

# rattler-build keeps a script's output in memory, passes it on slowly, and hangs on one byte
# that is not UTF-8. feedstock-gen takes it straight from the pipe that it reads anyway.
if [[ -n "${FEEDSTOCK_WORK_FOLDER:-}" && -p "/proc/${PPID}/fd/1" && -w "/proc/${PPID}/fd/1" ]]; then
  exec >"/proc/${PPID}/fd/1" 2>&1
else
  exec > >(LC_ALL=C stdbuf -oL tr '\200-\377' '?') 2>&1
fi

export CMAKE_BUILD_PARALLEL_LEVEL="${CPU_COUNT}" CMAKE_GENERATOR=Ninja
command -v ninja >/dev/null || unset CMAKE_GENERATOR

feedstock_installed() {
  (cd "${BUILD_PREFIX}/conda-meta" 2>/dev/null && shopt -s nullglob && for name in "$@"; do
    printf '%s ' "${name}"*.json
  done) || true
}

if [[ "${FEEDSTOCK_CUDA}" != None && -n "$(feedstock_installed cuda-nvcc | tr -d ' ')" ]]; then
  if [[ "$(command -v nvcc)" != "${BUILD_PREFIX}/"* ]]; then
    echo "error: nvcc is '$(command -v nvcc)', not the build environment's"
    exit 1
  fi
  if [[ "$(nvcc --version)" != *"release ${FEEDSTOCK_CUDA},"* ]]; then
    echo "error: the build environment's nvcc is not CUDA ${FEEDSTOCK_CUDA}: $(nvcc --version)"
    exit 1
  fi
  export CUDACXX="${BUILD_PREFIX}/bin/nvcc" CUDAARCHS="${FEEDSTOCK_GPU_ARCHS// /;}"
fi

if [[ -x "${BUILD_PREFIX}/bin/ccache" ]]; then
  # The host prefix is padded to a fixed length, so its name depends on where the build runs.
  # launch.sh shows the compiler this link instead.
  export FEEDSTOCK_HOST="${feedstock_root}/host"
  ln -sfn "${PREFIX}" "${FEEDSTOCK_HOST}"
  mkdir -p "${PREFIX}/include" # whether it exists is part of ccache's key

  # Without feedstock-gen, the outputs of one recipe still share a cache in the output folder.
  export CCACHE_DIR="${CCACHE_DIR:-${feedstock_root}/../../ccache}"
  export CCACHE_MAXSIZE="${CCACHE_MAXSIZE:-20G}"
  export CCACHE_BASEDIR="${feedstock_root}" CCACHE_NOHASHDIR=1
  # Depend mode spares a second run of the preprocessor; the sloppiness lets it cache
  # precompiled headers. A header's ctime changes whenever another environment hard-links it.
  export CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime

  # A compiler is known by its packages: its file's time and bytes change with each install.
  FEEDSTOCK_HOST_COMPILER="$(feedstock_installed gcc_impl gxx_impl binutils_impl clang)"
  FEEDSTOCK_CUDA_COMPILER="$(feedstock_installed cuda-nvcc cuda-nvvm cuda-crt)"
  export FEEDSTOCK_HOST_COMPILER FEEDSTOCK_CUDA_COMPILER

  export FEEDSTOCK_LAUNCHER="${feedstock_root}/launch"
  { echo "#!${BASH}" && cat "${RECIPE_DIR}/toolchain/launch.sh"; } >"${FEEDSTOCK_LAUNCHER}"
  chmod +x "${FEEDSTOCK_LAUNCHER}"
  for feedstock_language in C CXX CUDA; do
    export "CMAKE_${feedstock_language}_COMPILER_LAUNCHER=${FEEDSTOCK_LAUNCHER}"
  done
fi
