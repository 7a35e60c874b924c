# shellcheck shell=bash
# Stands first on rattler-build's PATH as `bash`, and brings activate.sh into any recipe's script.

if [[ "${1:-}" != */conda_build.sh ]]; then exec "${BASH}" "$@"; fi

toolchain="${0%/hook/bash}"
# call_rattler_build.py has opened 9 onto our log.
exec >&9 2>&1 9>&-
echo "feedstock-gen: building ${PKG_NAME:-a staging output}${PKG_BUILD_STRING:+ ${PKG_BUILD_STRING}}"
wrappers() { [[ ! -x "${toolchain}/wrappers" ]] || FEEDSTOCK_BASH="${BASH}" "${toolchain}/wrappers" "$1"; }
wrappers before || exit
FEEDSTOCK_SETTINGS="${toolchain}/settings.sh" BASH_ENV="${toolchain}/activate.sh" "${BASH}" "$@"
status=$?
wrappers after || exit
# A shard may have left empty objects, of which no package may be made.
if rm "${toolchain%/*}/shard/has-empty-objects" 2>/dev/null; then exit 1; fi
if ((status)); then
  echo "The script failed with status ${status}"
else
  if [[ -x "${toolchain}/list-ahead" && -n "${PKG_BUILD_STRING:-}" ]]; then
    "${toolchain}/list-ahead" "${PKG_NAME}-${PKG_VERSION}-${PKG_BUILD_STRING}.conda"
  fi
  echo "feedstock-gen: packaging ${PKG_NAME:-the staging output}"
fi
exit "${status}"
