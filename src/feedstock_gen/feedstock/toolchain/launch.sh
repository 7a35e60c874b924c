# shellcheck shell=bash disable=SC2154
# Runs one compiler command: through ccache if that gives the same result, and else as it is.

# What a compiler starts, as nvcc does the host's, is a part of its own compile.
[[ -z "${FEEDSTOCK_COMPILING:-}" ]] || exec "$@"
export FEEDSTOCK_COMPILING=1
shopt -s extglob

run() {
  if [[ -z "${FEEDSTOCK_PROFILE:-}" || -z "${compiles_only}" ]]; then
    "$@"
    return
  fi
  # The profile has the user and system seconds of each object.
  local name="${object:-unknown}"
  TIMEFORMAT="%U %S ${name//"${FEEDSTOCK_ROOT}/work"/}"
  { time "$@" 2>&3; } 3>&2 2>>"${FEEDSTOCK_PROFILE}"
}

# Ends with the given status. `build` compares the list of compiles with what ccache took.
finish() {
  if (($1 == 0)) && [[ -w "${FEEDSTOCK_COMPILES:-}" ]]; then
    for name in "${sources[@]:-}"; do printf '%s\t%s\n' "${object}" "${name}"; done >>"${FEEDSTOCK_COMPILES}"
  fi
  exit "$1"
}

# activate.sh puts the value of `scripts` above, since a build system may clear the variables.
# shellcheck source=options.sh
source "${scripts}/options.sh"
read_options "${@:2}"

# A build system's probes of the compiler are no part of the package.
case "${PWD}/${source_file} ${object}" in
  */conftest.* | */meson-private/* | */CMakeFiles/@(CMakeScratch|CMakeTmp|*/CompilerId*)/* | *" /dev/null")
    makes_no_code=1
    ;;
esac
[[ -z "${makes_no_code}" ]] || exec "$@"

# A shard that finds another program than ninja compiling stops here, and not hours later.
if [[ -n "${FEEDSTOCK_ONLY_NINJA:-}" && -n "${source_file}" ]]; then
  if [[ "$(realpath "${source_file}")" == "${FEEDSTOCK_ROOT}/work/"* ]]; then
    echo "${source_file##*/}" >"${FEEDSTOCK_ONLY_NINJA}"
    exit 1
  fi
fi

# A link leads to a compiler under any name.
program="$(realpath -q "$(command -v "$1")" 2>/dev/null)"
case "${program}" in
  "${FEEDSTOCK_BUILD_PREFIX}"/*/nvcc) [[ -n "${FEEDSTOCK_CUDA_COMPILER:-}" ]] || uncached=1 ;;
  "${FEEDSTOCK_BUILD_PREFIX}"/bin/@(?(*-conda-linux-gnu-)@(cc|c++|gcc|g++)|*clang*)) ;;
  *)
    # What a script or the machine's own compiler runs is not known, so it is not cached. A script
    # such as mpicc may go on to a wrapper, which calls this again.
    if [[ -n "${FEEDSTOCK_CCACHE:-}" && -z "${FEEDSTOCK_WRAPPED:-}" ]]; then
      FEEDSTOCK_COMPILING="" exec "$@"
    fi
    uncached=1
    ;;
esac
if [[ -z "${FEEDSTOCK_CCACHE:-}" || -z "${compiles_only}" || -n "${uncached}" ]]; then
  run "$@"
  finish $?
fi

# The subshell keeps its changes to the environment from a second run of the command as it was given.
export FEEDSTOCK_AS_GIVEN="${FEEDSTOCK_ROOT}/as-given-$$"
# shellcheck source=cached.sh
(source "${scripts}/cached.sh")
status=$?
if [[ -f "${FEEDSTOCK_AS_GIVEN}" ]]; then
  rm "${FEEDSTOCK_AS_GIVEN}"
  run "$@"
  status=$?
# ccache changes the paths in a list of dependencies. Ninja reads them as before, but make would
# miss a changed header, so for any other program the compiler writes that list again.
elif ((status == 0)) && [[ -n "${lists_dependencies}" && (! -f build.ninja || -n "${MAKELEVEL:-}") ]]; then
  list_dependencies "$@" 2>/dev/null || run "$@"
  status=$?
fi
finish "${status}"
