# shellcheck shell=bash disable=SC2034
# The part of launch.sh that knows the options of GCC, Clang and nvcc.

# Sets the variables of its first lines from a compiler's arguments.
read_options() {
  object="" source_file="" sources=() named_files=""
  compiles_only="" makes_no_code="" debugging="" lists_dependencies="" uncached=""
  local argument previous="" words=() parts part
  for argument in "$@"; do
    if [[ "${argument}" == @* && -f "${argument#@}" ]]; then
      mapfile -t parts < <(xargs printf '%s\n' <"${argument#@}" 2>/dev/null)
      words+=("${parts[@]}")
    else
      words+=("${argument}")
    fi
  done

  for argument in "${words[@]}"; do
    case "${previous} ${argument}" in
      "-o "* | "--output-file "*) object="${argument}" ;;
      *" -g" | *" -g"[1-3dgl]* | *" -G" | *" -lineinfo") debugging=1 ;;
      *" -g0") debugging="" ;;
      -@(include|D|MF|MT|MQ|Xcompiler|Xlinker|Xptxas)" "*) ;;
      *" -o"*.o) object="${argument#-o}" ;;
      *" "-@(c|dc|dw|-compile|-device-c|-device-w)) compiles_only=1 ;;
      *" "-@(E|M|MM|fsyntax-only|###|?(-)dryrun|-preprocess|-generate-dependencies|)) makes_no_code=1 ;;
      *" "-@(MD|MMD|Wp,-M?(M)D,*|-generate-*-with-compile)) lists_dependencies=1 ;;
      *.@(c|cc|cpp|cxx|c++|C|cu|S|s))
        if [[ "${argument}" != -* ]]; then source_file="${argument}" && sources+=("${argument}"); fi
        ;;
    esac
    case "${previous} ${argument}" in
      "-o "* | *" -D"* | *" -I"*) ;;
      # Plain assembly is not preprocessed. The others would spoil the assembler's list in compile.sh.
      *" "[!-]*.s | "-x assembler" | *" -xassembler" | *" -Wa,"*MD* | "-Xassembler "*MD* | *" -ffat-lto-objects")
        uncached=1
        ;;
      # The cache would not bring back the files that these write.
      *" "-?(-)@(keep|save-temps|aux-info|fopt-info*=)*) uncached=1 ;;
      "-Xcompiler "* | "--compiler-options "* | *" -Xcompiler="* | *" --compiler-options="*)
        [[ "${argument}" != *@(split-dwarf|coverage|profile-arcs|stack-usage|-MD|-MMD)* ]] || uncached=1
        ;;&
      # ccache does not know nvcc's other ways to place the object, and its key lacks some options.
      *" "-@(odir|o=|-output-file|-output-directory|[fg]record-command-line)*) uncached=1 ;;
      # A map that names a module has more than its first line.
      *" -fmodule-mapper="*)
        [[ "$(cat "${argument#*=}" 2>/dev/null)" == "\$root ." ]] || uncached=1
        ;;
      *" -fmodules-ts") [[ " $* " == *" -fmodule-mapper="* ]] || uncached=1 ;;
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
}

# Runs a compile's command so that it writes only its list of dependencies.
list_dependencies() {
  local command=() argument previous="" name="${source_file##*/}"
  local target="${object:-${name%.*}.o}"
  local file_option=(-MF "${target%.*}.d") target_option=(-MQ "${target}") only=(-E -o /dev/null)
  # shellcheck disable=SC2154
  if [[ "${program}" == */nvcc ]]; then target_option=(-MT "${target}") only=(); fi
  for argument in "$@"; do
    case "${previous} ${argument}" in
      "-o "* | *" -o" | *" -o"*.o) previous="${argument}" && continue ;;
      *" "-@(MF|-dependency-output)*) file_option=() ;;
      *" "-@(MT|MQ|-dependency-target-name)*) target_option=() ;;
      *" -Wp,-M"*) file_option=() target_option=() ;;
      *" "-@(MD|-generate-dependencies-with-compile)) [[ -n "${only[*]}" ]] || argument=-M ;;
      *" "-@(MMD|-generate-nonsystem-dependencies-with-compile)) [[ -n "${only[*]}" ]] || argument=-MM ;;
    esac
    command+=("${argument}")
    previous="${argument}"
  done
  "${command[@]}" "${file_option[@]}" "${target_option[@]}" "${only[@]}" >/dev/null
}
