# shellcheck shell=bash
# Runs one compiler command through ccache, in a form that is the same in every build folder.

shopt -s extglob

run() {
  [[ -n "${FEEDSTOCK_PROFILE:-}" ]] || exec "$@"
  # The profile has the user and system seconds of each object.
  local name="${object:-unknown}"
  TIMEFORMAT="%U %S ${name//"${SRC_DIR}"/}"
  { time "$@" 2>&3; } 3>&2 2>>"${FEEDSTOCK_PROFILE}"
  exit
}

previous="" object="" source_file="" debugging="" uncached="" named_files=""
for argument in "$@"; do
  case "${previous} ${argument}" in
    "-o "*) object="${argument}" ;;
    "-include "*) ;;
    *" -g0") debugging="" ;;
    *" -g" | *" -g"[1-3dgl]* | *" -G" | *" -lineinfo") debugging=1 ;;
    *.c | *.cc | *.cpp | *.cxx | *.cu | *.S) source_file="${argument}" ;;
  esac
  case "${previous} ${argument}" in
    "-o "*) ;;
    # Plain assembly is not preprocessed. The others would spoil the assembler's list in compile.sh.
    *" "!(-*).s | "-x assembler" | *" -xassembler" | *" -Wa,"*MD* | "-Xassembler "*MD* | *" -ffat-lto-objects")
      uncached=1
      ;;
    # An option may name a file for the compiler or the assembler to read.
    *" -f"*=* | *" -Wa,"* | *" --"*=* | *" -X"*=* | "-X"*" "*)
      IFS=",=@" read -ra parts <<<"${argument}"
      for part in "${parts[@]}"; do
        if [[ -f "${part}" ]]; then named_files+=":${part}"; fi
      done
      ;;
  esac
  previous="${argument}"
done
if [[ -z "${FEEDSTOCK_CCACHE:-}" || -n "${uncached}" ]]; then run "$@"; fi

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
      argument="${argument//"${PREFIX}"/"${FEEDSTOCK_HOST}"}"
      ;;
    # ccache leaves the values of these out of its key.
    *" -ffile-prefix-map="* | *" -fmacro-prefix-map="*) maps+=" ${argument}" ;;
    *" -fdebug-prefix-map="*) maps+="${debugging:+ ${argument}}" ;;
  esac
  arguments+=("${argument}")
  previous="${argument}"
done

# ccache hands the compiler relative paths. These give __FILE__ the same form without ccache, and
# keep the build folder out of the object. The last that fits wins.
relative=()
folder="${PWD}" up=""
while [[ "${folder}/" == "${FEEDSTOCK_ROOT}/"* ]]; do
  relative=("-fmacro-prefix-map=${folder}/=${up}" "${relative[@]}")
  folder="${folder%/*}" up+="../"
done
relative+=("-fdebug-prefix-map=${FEEDSTOCK_ROOT}=/build")

# The number changes with the rules for what may be stored.
identity="2 ${FEEDSTOCK_HOST_COMPILER}${maps//"${PREFIX}"/}"
identity="${identity//"${FEEDSTOCK_ROOT}"/}"
case "$(command -v "${compiler}")" in
  "${BUILD_PREFIX}"/*/nvcc)
    NVCC_PREPEND_FLAGS="${relative[*]/#/-Xcompiler=} ${NVCC_PREPEND_FLAGS//"${PREFIX}"/"${FEEDSTOCK_HOST}"}"
    NVCC_APPEND_FLAGS="${NVCC_APPEND_FLAGS//"${PREFIX}"/"${FEEDSTOCK_HOST}"}"
    # nvcc names symbols after its temporary files and after the source's absolute path.
    [[ "${source_file}" == /* ]] || source_file="${PWD}/${source_file}"
    if [[ -f "${source_file}" && "${source_file}" != *[\ ,]* ]]; then
      name="--orig_src_path_name=${source_file/#"${FEEDSTOCK_ROOT}"//build}"
      NVCC_APPEND_FLAGS+=" --objdir-as-tempdir -Xcudafe=${name} -Xcicc=${name}"
    fi
    export NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS
    [[ "${identity}" == *clang* ]] || export FEEDSTOCK_ASSEMBLER=nvcc
    export CCACHE_COMPILERCHECK="string:${identity}${FEEDSTOCK_CUDA_COMPILER}${object##*/}"
    ;;
  "${BUILD_PREFIX}"/bin/*-conda-linux-gnu-@(cc|c++|gcc|g++) | "${BUILD_PREFIX}"/bin/@(cc|c++|gcc|g++))
    arguments=("${relative[@]}" "${arguments[@]}")
    # A precompiled header with debug information holds the paths of its own build folder.
    [[ "${object}" != *.gch ]] || identity+="${debugging:+${FEEDSTOCK_ROOT}}"
    export CCACHE_COMPILERCHECK="string:${identity}"
    # ccache does not know GCC by these names, and would tie precompiled headers to file times.
    [[ "${identity}" != *gcc_impl* ]] || export CCACHE_COMPILERTYPE=gcc FEEDSTOCK_ASSEMBLER=gcc
    ;;
  "${BUILD_PREFIX}"/bin/*clang*)
    arguments=("${relative[@]}" "${arguments[@]}")
    export CCACHE_COMPILERCHECK="string:${identity}"
    ;;
  # What a wrapper or the machine's own compiler runs is not known, so it is not cached.
  *) run "${compiler}" "$@" ;;
esac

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
(LC_ALL=C run "${FEEDSTOCK_CCACHE}" "${compiler}" "${arguments[@]}")
status=$?
[[ -f "${FEEDSTOCK_ASSEMBLER_LOG}" ]] || exit "${status}"
rm "${FEEDSTOCK_ASSEMBLER_LOG}"
LC_ALL=C run "${compiler}" "${arguments[@]}"
