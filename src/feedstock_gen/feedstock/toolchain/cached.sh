# shellcheck shell=bash disable=SC2154
# The part of launch.sh that hands a command to ccache, in a form that is the same in every build folder.

compiler="$1" && shift
arguments=()
maps=""
previous=""
for argument in "$@"; do
  # Only search paths go through the link. A macro that holds the prefix must keep it, as the
  # package's installer rewrites that text.
  case "${previous} ${argument}" in
    "-D "*) ;;
    "-I "* | "-isystem "* | "-iquote "* | "-idirafter "* | "-include "* | *" -I"* | *" -isystem"*)
      argument="${argument//"${FEEDSTOCK_PREFIX}"/"${FEEDSTOCK_HOST}"}"
      ;;
    # ccache leaves the values of these out of its key. They would not fit its relative paths.
    *" -ffile-prefix-map="* | *" -fmacro-prefix-map="*)
      argument="${argument/="${FEEDSTOCK_PREFIX}"/="${FEEDSTOCK_HOST}"}"
      maps+=" ${argument}"
      unset CCACHE_BASEDIR
      ;;
    # ccache refuses these, which CMake gives every C++20 source. options.sh found no module in use.
    *" -fmodules-ts" | *" -fmodule-mapper="*) arguments+=(--ccache-skip) ;;
    *" -fdeps-format="*)
      export FEEDSTOCK_LAST_OPTION="${argument}"
      continue
      ;;
    *" -fdebug-prefix-map="*) maps+="${debugging:+ ${argument}}" ;;
  esac
  # TMPDIR may be a link into the build's folder. ccache makes only the real path relative.
  if [[ -n "${FEEDSTOCK_TMPDIR:-}" && "${previous} ${argument}" != @("-D "*|*" -D"*) ]]; then
    argument="${argument//"${FEEDSTOCK_TMPDIR}"/"${FEEDSTOCK_ROOT}/tmp"}"
  fi
  arguments+=("${argument}")
  previous="${argument}"
done

# ccache hands the compiler relative paths. These give __FILE__ the same form without ccache, and
# keep the build folder out of the object. The last that fits wins.
relative=()
cd -P . || exit
folder="${PWD}" up=""
while [[ "${folder}/" == "${FEEDSTOCK_ROOT}/"* ]]; do
  relative=("-fmacro-prefix-map=${folder}/=${up}" "${relative[@]}")
  folder="${folder%/*}" up+="../"
done
relative+=("-fdebug-prefix-map=${FEEDSTOCK_ROOT}=/build")

# The number changes with the rules for what may be stored.
identity="3 ${program##*/} ${FEEDSTOCK_HOST_COMPILER}${maps//"${FEEDSTOCK_PREFIX}"/}"
identity="${identity//"${FEEDSTOCK_ROOT}"/}"
case "${program##*/}" in
  nvcc)
    NVCC_PREPEND_FLAGS="${relative[*]/#/-Xcompiler=} ${NVCC_PREPEND_FLAGS//"${FEEDSTOCK_PREFIX}"/"${FEEDSTOCK_HOST}"}"
    NVCC_APPEND_FLAGS="${NVCC_APPEND_FLAGS//"${FEEDSTOCK_PREFIX}"/"${FEEDSTOCK_HOST}"}"
    # nvcc names symbols after its temporary files and after the source's absolute path.
    path="${source_file}"
    [[ "${path}" == /* ]] || path="${PWD}/${path}"
    if [[ -f "${path}" && "${path}" != *[\ ,]* ]]; then
      name="--orig_src_path_name=${path/#"${FEEDSTOCK_ROOT}"//build}"
      NVCC_APPEND_FLAGS+=" --objdir-as-tempdir -Xcudafe=${name} -Xcicc=${name}"
    fi
    export NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS
    [[ "${identity}" == *clang* ]] || export FEEDSTOCK_ASSEMBLER=nvcc
    export CCACHE_COMPILERCHECK="string:${identity}${FEEDSTOCK_CUDA_COMPILER}${object##*/}"
    ;;
  *clang*)
    arguments=("${relative[@]}" "${arguments[@]}")
    export CCACHE_COMPILERCHECK="string:${identity}"
    ;;
  *)
    arguments=("${relative[@]}" "${arguments[@]}")
    # A precompiled header with debug information holds the paths of its own build folder.
    [[ "${object}" != *.gch ]] || identity+="${debugging:+${FEEDSTOCK_ROOT}}"
    export CCACHE_COMPILERCHECK="string:${identity}"
    # ccache does not know GCC by these names, and would tie precompiled headers to file times.
    [[ "${identity}" != *gcc_impl* ]] || export CCACHE_COMPILERTYPE=gcc FEEDSTOCK_ASSEMBLER=gcc
    ;;
esac

# A sum that is older than its header stands for an earlier one.
headers="${FEEDSTOCK_ROOT}/precompiled-headers"
[[ ! -f "${headers}" ]] || while IFS= read -r header; do
  if [[ "${header}" -nt "${header}.sum" ]]; then rm -f "${header}.sum"; fi
done <"${headers}"

if [[ "${object}" == *.gch ]]; then
  # A precompiled header's bytes differ each time. preprocess.sh writes what stands for them.
  export FEEDSTOCK_HEADER_SUM="${object}.sum"
  echo "${RANDOM}${RANDOM}${RANDOM} $$ ${PWD}" >"${FEEDSTOCK_HEADER_SUM}"
else
  # All that these do shows in the preprocessed text. ccache counts them beside such a header.
  export CCACHE_PCH_EXTSUM=1 CCACHE_IGNOREOPTIONS="-D* -U* -I* -isystem*"
fi
# With link-time optimization the assembler runs in the link, which is never cached.
if [[ " $* " == *" -flto"* ]]; then unset FEEDSTOCK_ASSEMBLER; fi
export FEEDSTOCK_ASSEMBLER_LOG="${FEEDSTOCK_ROOT}/assembler-$$.d" FEEDSTOCK_SOURCE="${source_file}"
if [[ -n "${named_files}" ]]; then export CCACHE_EXTRAFILES="${CCACHE_EXTRAFILES:-}${named_files}"; fi
export LC_ALL=C
run "${FEEDSTOCK_CCACHE}" "${compiler}" "${arguments[@]}"
status=$?
if [[ -f "${FEEDSTOCK_ASSEMBLER_LOG}" ]]; then
  rm "${FEEDSTOCK_ASSEMBLER_LOG}"
  CCACHE_DISABLE=1 FEEDSTOCK_ASSEMBLER="" run "${FEEDSTOCK_CCACHE}" "${compiler}" "${arguments[@]}"
  status=$?
fi
if [[ -f "${FEEDSTOCK_HEADER_SUM:-}" ]]; then
  touch "${FEEDSTOCK_HEADER_SUM}"
  realpath "${object}" >>"${headers}"
fi
exit "${status}"
