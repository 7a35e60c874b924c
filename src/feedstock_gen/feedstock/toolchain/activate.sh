# shellcheck shell=bash
# Gives a build script the job count, the right nvcc and the compiler cache.
#
# Bash reads this file through BASH_ENV before it runs rattler-build's wrapper, so the recipe's
# own script stays as it was written, whatever its form or interpreter.

if [[ "${OSTYPE}" != linux* ]]; then
  return 0
elif [[ "$0" == */conda_build.sh && -z "${CONDA_BUILD+set}" ]]; then
  set -e
  # The wrapper would do this next, and skips it once it is done.
  # shellcheck source=/dev/null
  source "${0%/*}/build_env.sh"
  # Stock rattler-build 0.63 hangs on output that is not UTF-8, so such lines are escaped.
  if [[ -z "${FEEDSTOCK_SETTINGS:-}" ]]; then
    exec > >(LC_ALL=C.UTF-8 stdbuf -oL sed -n '/^.*$/{p;d};l0') 2>&1
  fi
else
  return 0
fi
if [[ "${BASH_ENV:-}" == */toolchain/activate.sh ]]; then unset BASH_ENV; fi

# rattler-build clears the environment, and copies script.env into the package. Settings that
# belong to the machine (the cache, its password) come through this file instead.
if [[ -n "${FEEDSTOCK_SETTINGS:-}" ]]; then
  # shellcheck source=/dev/null
  source "${FEEDSTOCK_SETTINGS}"
fi

feedstock_installed() {
  (cd "${BUILD_PREFIX}/conda-meta" 2>/dev/null && shopt -s nullglob && for name in "$@"; do
    for record in "${name}"*.json; do printf '%s ' "${record}"; done
  done) || true
}

feedstock_program() {
  local scripts="${BASH_SOURCE[0]%/*}"
  # With -p, bash takes neither options nor a BASH_ENV from the script.
  { printf '#!%s -p\nscripts=%q\n' "${BASH}" "${scripts}" && cat "${scripts}/$1.sh"; } >"${FEEDSTOCK_ROOT}/$1"
  chmod +x "${FEEDSTOCK_ROOT}/$1"
  echo "${FEEDSTOCK_ROOT}/$1"
}

export FEEDSTOCK_ROOT="${SRC_DIR%/*}"
export CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-${CPU_COUNT}}"

# Only a generated recipe has an origin. Any other keeps rattler-build's generator.
if [[ -n "${FEEDSTOCK_ORIGIN:-}" && -z "${FEEDSTOCK_OWN_GENERATOR:-}" ]]; then
  if [[ -x "${BUILD_PREFIX}/bin/ninja" ]]; then export CMAKE_GENERATOR=Ninja; fi
fi

if [[ "${FEEDSTOCK_CUDA:-None}" != None && -n "$(feedstock_installed cuda-nvcc)" ]]; then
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
  export FEEDSTOCK_CCACHE="${BUILD_PREFIX}/bin/ccache"
fi

if [[ "${FEEDSTOCK_TUNING:=1}" != 1 ]]; then
  unset FEEDSTOCK_CCACHE
  export CCACHE_DISABLE=1
fi
export FEEDSTOCK_TUNING

FEEDSTOCK_LAUNCHER="$(feedstock_program launch)"
export FEEDSTOCK_LAUNCHER
if [[ -n "${FEEDSTOCK_CCACHE:-}${FEEDSTOCK_PROFILE:-}" ]]; then
  export CMAKE_C_COMPILER_LAUNCHER="${CMAKE_C_COMPILER_LAUNCHER:-${FEEDSTOCK_LAUNCHER}}"
  export CMAKE_CXX_COMPILER_LAUNCHER="${CMAKE_CXX_COMPILER_LAUNCHER:-${FEEDSTOCK_LAUNCHER}}"
  export CMAKE_CUDA_COMPILER_LAUNCHER="${CMAKE_CUDA_COMPILER_LAUNCHER:-${FEEDSTOCK_LAUNCHER}}"
fi

if [[ -n "${FEEDSTOCK_CCACHE:-}" ]]; then
  # The host prefix is padded to a fixed length, so its name depends on where the build runs.
  # cached.sh shows the compiler this link instead.
  export FEEDSTOCK_HOST="${FEEDSTOCK_ROOT}/host"
  ln -sfn "${PREFIX}" "${FEEDSTOCK_HOST}"
  # A script may give the usual names other values, as `make PREFIX=/usr` does.
  FEEDSTOCK_BUILD_PREFIX="$(realpath -m "${BUILD_PREFIX}")"
  export FEEDSTOCK_BUILD_PREFIX FEEDSTOCK_PREFIX="${PREFIX}"

  # Some build systems compile in a temporary folder, which must lie in the build's own for the
  # paths to be relative. That path is too long for a socket, so they get a short link to it.
  if [[ -n "${FEEDSTOCK_TMPDIR:-}" && -z "${TMPDIR:-}" ]]; then
    mkdir -p "${FEEDSTOCK_ROOT}/tmp"
    ln -sfn "${FEEDSTOCK_ROOT}/tmp" "${FEEDSTOCK_TMPDIR}"
    export TMPDIR="${FEEDSTOCK_TMPDIR}"
  fi

  # Without feedstock-gen, the outputs of one recipe still share a cache in the output folder.
  export CCACHE_DIR="${CCACHE_DIR:-${FEEDSTOCK_ROOT}/../../ccache}"
  export CCACHE_MAXSIZE="${CCACHE_MAXSIZE:-20G}" CCACHE_BASEDIR="${FEEDSTOCK_ROOT}"

  # ccache's direct and depend modes trust the headers of an earlier compile, and so miss one that
  # newly exists or hides another. With both off, the key is what preprocess.sh reports.
  unset CCACHE_DIRECT CCACHE_DEPEND
  CCACHE_PREFIX_CPP="$(feedstock_program preprocess)"
  CCACHE_PREFIX="$(feedstock_program compile) ${CCACHE_PREFIX:-}"
  export CCACHE_NODIRECT=1 CCACHE_NODEPEND=1 CCACHE_PREFIX_CPP CCACHE_PREFIX
  # That report has the values of macros, so the first two allow precompiled headers at no risk.
  # A header's ctime changes whenever another environment hard-links it.
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime

  # A compiler is known by its packages: its file's time and bytes change with each install.
  FEEDSTOCK_HOST_COMPILER="$(feedstock_installed gcc_impl gxx_impl binutils_impl clang libclang libllvm)"
  FEEDSTOCK_CUDA_COMPILER="$(feedstock_installed cuda-nvcc cuda-nvvm cuda-crt)"
  export FEEDSTOCK_HOST_COMPILER FEEDSTOCK_CUDA_COMPILER
fi
unset -f feedstock_installed feedstock_program
