# shellcheck shell=bash disable=SC2154
# Takes the place of ninja in a shard. wrappers.py puts the values of `itself` and `python` above.

if [[ -n "${FEEDSTOCK_IN_SHARE:-}" || " $* " == *" "@(-t|--version|cmTC_*)" "* ]]; then
  exec "${itself}" "$@"
fi
# Without exec, so that ninja_share.py can read the script's own variables from this process.
"${python}" -m feedstock_gen.build.ninja_share "${itself}" "$@"
exit
