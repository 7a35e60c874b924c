# shellcheck shell=bash
# Runs one compiler command through ccache, in a form that is the same in every build folder.

compiler="${FEEDSTOCK_HOST_COMPILER}"
if [[ "$1" == *nvcc ]]; then
  # nvcc also takes options from these two variables, which ccache does not look at.
  export NVCC_PREPEND_FLAGS="${NVCC_PREPEND_FLAGS//"${PREFIX}"/"${FEEDSTOCK_HOST}"}"
  export NVCC_APPEND_FLAGS="${NVCC_APPEND_FLAGS//"${PREFIX}"/"${FEEDSTOCK_HOST}"}"
  compiler+="${FEEDSTOCK_CUDA_COMPILER} ${NVCC_PREPEND_FLAGS} ${NVCC_APPEND_FLAGS}"
  compiler="${compiler//"${CCACHE_BASEDIR}"/}"
elif [[ "$1" == *-conda-linux-gnu-c[c+]* && "${compiler}" == *gcc_impl* ]]; then
  # ccache does not know GCC by these names, and would tie precompiled headers to file times.
  export CCACHE_COMPILERTYPE=gcc
fi
export CCACHE_COMPILERCHECK="string:${compiler}" LC_ALL=C

arguments=()
previous=""
for argument in "$@"; do
  # A macro that holds the prefix must keep it: the package's installer rewrites that text.
  [[ "${argument}" == -D* ]] || argument="${argument//"${PREFIX}"/"${FEEDSTOCK_HOST}"}"
  [[ "${previous}" == -o ]] && object="${argument}"
  if [[ "$1" == *nvcc && "${previous}" == -isystem && "${NVCC_APPEND_FLAGS} " == *" -I${argument} "* ]]; then
    # nvcc has this folder already. CMake repeats it in some configures and not in others.
    unset 'arguments[-1]'
  else
    arguments+=("${argument}")
  fi
  previous="${argument}"
done

[[ -n "${FEEDSTOCK_PROFILE:-}" ]] || exec ccache "${arguments[@]}"

# The profile: user and system seconds for each object.
TIMEFORMAT="%U %S ${object:-unknown}"
{ time ccache "${arguments[@]}" 2>&3; } 3>&2 2>>"${FEEDSTOCK_PROFILE}"
