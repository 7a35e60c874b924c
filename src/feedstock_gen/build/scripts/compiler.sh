# shellcheck shell=bash disable=SC2154
# Takes the place of a compiler, or of ccache, in the build environment. wrappers.py puts the values
# of `itself`, `launcher` and `list` above, since a build system may clear the variables.

if [[ -z "${FEEDSTOCK_COMPILING:-}" && -x "${launcher}" ]]; then
  export FEEDSTOCK_COMPILES="${list}"
  case "${itself##*/} ${0##*/} ${1:--}" in
    # Only `ccache COMPILER ...` is a compile.
    ".ccache"*" ccache "[!-]*) [[ "$1" == *=* ]] || exec "${launcher}" "$@" ;;
    ".ccache"*) ;;
    *) FEEDSTOCK_WRAPPED=1 exec "${launcher}" "$0" "$@" ;;
  esac
fi
# A compiler finds its own files, and names itself, by the name that it is called by.
exec -a "$0" "${itself}" "$@"
