# shellcheck shell=bash
# Runs one compiler command through ccache, in a form that is the same in every build folder.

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
    printf '%s\t%s\n' "${object}" "${source_file}" >>"${FEEDSTOCK_COMPILES}"
  fi
  exit "$1"
}

previous="" object="" source_file="" debugging="" uncached="" named_files="" compiles_only=""
for argument in "${@:2}"; do
  case "${previous} ${argument}" in
    "-o "* | "--output-file "*) object="${argument}" ;;
    *" -g" | *" -g"[1-3dgl]* | *" -G" | *" -lineinfo") debugging=1 ;;
    *" -g0") debugging="" ;;
    -@(include|D|MF|MT|MQ|Xcompiler|Xlinker|Xptxas)" "*) ;;
    *" -o"*.o) object="${argument#-o}" ;;
    *" "-@(c|dc|dw|-compile|-device-c|-device-w)) compiles_only=1 ;;
    *" "-@(E|M|MM|fsyntax-only|###|?(-)dryrun|-preprocess|-generate-dependencies|)) exec "$@" ;;
    *.@(c|cc|cpp|cxx|c++|C|cu|S|s)) [[ "${argument}" == -* ]] || source_file="${argument}" ;;
  esac
  case "${previous} ${argument}" in
    "-o "*) ;;
    # Plain assembly is not preprocessed. The others would spoil the assembler's list in compile.sh.
    *" "!(-*).s | "-x assembler" | *" -xassembler" | *" -Wa,"*MD* | "-Xassembler "*MD* | *" -ffat-lto-objects")
      uncached=1
      ;;
    # The cache would not bring back the files that these leave.
    *" "-?(-)@(keep|save-temps)*) uncached=1 ;;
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

# A build system's probes of the compiler are no part of the package.
case "${PWD}/${source_file} ${object}" in
  */conftest.* | */meson-private/* | */CMakeFiles/@(CMakeScratch|CMakeTmp|*/CompilerId*)/* | *" /dev/null")
    exec "$@"
    ;;
esac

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
    # ccache leaves the values of these out of its key.
    *" -ffile-prefix-map="* | *" -fmacro-prefix-map="*) maps+=" ${argument}" ;;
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
  run "${compiler}" "${arguments[@]}"
  status=$?
fi
finish "${status}"
