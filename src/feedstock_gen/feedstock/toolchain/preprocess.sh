# shellcheck shell=bash
# ccache runs `preprocess COMPILER OPTIONS -E SOURCE`, and puts the output into the object's key.
# If this fails, ccache compiles the source and stores nothing.
set -euo pipefail
export LC_ALL=C
# ccache would put warnings into the key too, and they name the build's folder. The compile shows them.
exec 2>/dev/null

scratch="$(mktemp -d)"
trap 'rm -rf "${scratch}"' EXIT
source_file="${*: -1}"

# Prints a preprocessed file, and a digest of the files that the compiler says it read. The text
# alone has lost the columns, which debug information and std::source_location record.
report() {
  # An assembler that cannot list the files which it reads (see compile.sh) is judged by the text.
  if [[ -z "${FEEDSTOCK_ASSEMBLER:-}" ]]; then
    joined="$(sed -E '/^# [0-9]/d' "$1" | tr '\n' ' ' | sed -E 's/"[[:space:]]*"//g')"
    # Its own macros could put such a directive together, so a source that defines one counts too.
    blank='(\\t|[[:space:]])'
    reads="incbin|\\.include${blank}*\\\\?\"|\\.(macro|irpc?)${blank}+\\w"
    if grep -qaiE "${reads}" <<<"${joined}"; then exit 1; fi
  fi
  # Code that cuts the folder off __FILE__, as in `__FILE__ + 120`, needs the path at its length.
  if grep -qaE '\.[ch][a-z]*"\)? *[+[] *\(?[0-9]{2}' "$1"; then
    : >"${FEEDSTOCK_AS_GIVEN}"
    exit 1
  fi
  cat "$1"
  # Cython names the build's folder in a comment. There only its length can move a column.
  { echo "${source_file}" && { grep -aE '^# 1 "[^<].*" 1' "$1" || true; } | cut -d '"' -f 2; } |
    xargs -d '\n' cat -- | sed "s|${FEEDSTOCK_ROOT}|<${#FEEDSTOCK_ROOT}>|g" | sha256sum
}

# `nvcc -E` shows one GPU's side alone, and ccache ignores options such as -Xcompiler. So each
# preprocessing step of nvcc's own plan is run, and its other steps are reported as they stand.
report_nvcc() {
  local step host=""
  "${@:1:$#-2}" --dryrun --objdir-as-tempdir -c "${source_file}" -o "${scratch}/object.o" 2>"${scratch}/plan"
  while IFS= read -r step; do
    case "${step}" in
      *" -E "*" -o \"${scratch}/"*)
        bash -c "${step% -o *}" >"${scratch}/text"
        report "${scratch}/text"
        host="${step%% -*}"
        ;;
      *)
        step="${step//"${scratch}"/}"
        step="${step#"${host}"}"
        # The host compiler's last step gets the search paths again, but its input is preprocessed.
        sed -E 's/ +("-I[^"]*"|-I"[^"]*"|-isystem "[^"]*")//g; s/ +/ /g' <<<"${step//"${FEEDSTOCK_ROOT}"/}"
        ;;
    esac
  done < <(sed -n '/^#\$ [A-Z_]*=/d; s/^#\$ //p' "${scratch}/plan")
  # A plan in a form that is unknown here must not give every source the same key.
  [[ -s "${scratch}/text" ]]
  # The host compiler may be any, or a script that adds options, so it is asked what it would run.
  step="$(bash -c "${host} -### -x c++ -S /dev/null -o /dev/null" 2>&1)"
  step="${step//"${FEEDSTOCK_PREFIX}"/}"
  echo "${step//"${FEEDSTOCK_ROOT}"/}"
}

if [[ "$1" == *nvcc ]]; then
  report_nvcc "$@"
  exit
fi

"$@" >"${scratch}/text"
report "${scratch}/text"

if [[ -n "${FEEDSTOCK_HEADER_SUM:-}" ]]; then
  # Its users depend on its declarations; what its macros do to them shows in their own text.
  report "${scratch}/text" | sed "/^# /s|${FEEDSTOCK_ROOT}||" | sha256sum >"${scratch}/sum"
  cp "${scratch}/sum" "${FEEDSTOCK_HEADER_SUM}"
fi
# A precompiled header holds macros as well.
if [[ " $* " == *" -x c"*"-header "* || "${source_file}" == *.h* ]]; then "$@" -dM | sort; fi
