# shellcheck shell=bash
# ccache runs `compile COMPILER OPTIONS` for an object that it lacks, and stores it if this succeeds.
#
# The assembler can read files that no preprocessor sees (.incbin, .include), however the source
# spells that. So it is asked, and an object for which it read one is kept out of the cache.

[[ ! -f "${FEEDSTOCK_AS_GIVEN:-}" ]] || exit 1
set -- "$@" ${FEEDSTOCK_LAST_OPTION:+"${FEEDSTOCK_LAST_OPTION}"}
read_files="${FEEDSTOCK_ASSEMBLER_LOG:-}"
case "${FEEDSTOCK_ASSEMBLER:-}" in
  gcc) "$@" -Xassembler "--MD=${read_files}" || exit ;;
  nvcc) "$@" "-Xcompiler=-Xassembler,--MD=${read_files}" || exit ;;
  *) exec "$@" ;;
esac
[[ -f "${read_files}" ]] || exit 0
# The list is a rule for make, and `read` undoes its backslashes.
# shellcheck disable=SC2162
read -a rule <"${read_files}"
for file in "${rule[@]:1}"; do
  # The compiler's own temporary file is gone by now. cached.sh finds the list, and compiles anew.
  if [[ -e "${file}" && ! "${file}" -ef "${FEEDSTOCK_SOURCE}" ]]; then exit 1; fi
done
rm "${read_files}"
