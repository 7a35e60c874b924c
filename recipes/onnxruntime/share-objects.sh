#!/usr/bin/env bash
# A compiler launcher that gives the core's objects one command line in every variant, so that
# a CUDA or TensorRT build finds in ccache what the cpu build compiled.
#
# Upstream adds warning flags, provider macros and CUDA's headers to every target. Warnings
# never change an object; the rest is dropped for the sources that find_blind_sources.py lists for it.

# CMake ends the command with: -o OBJECT -c SOURCE
object="${*: -3:1}"
source_file="${*: -1}"
case "${object}" in
  *providers_cuda*.dir/* | *providers_tensorrt.dir/* | *pybind11_state.dir/*) exec "$@" ;;
esac

blind_to() {
  [[ -f "${BLIND_SOURCES}/$1" ]] || return 1
  # onnx is another project, which knows none of these macros.
  [[ "${object}" == _deps/onnx-build/* ]] && return 0
  # GCC itself refuses a precompiled header that a differing macro would have changed.
  [[ "${source_file}" == */cmake_pch.hxx.cxx ]] || grep -qxF "${source_file}" "${BLIND_SOURCES}/$1"
}

arguments=()
for argument in "$@"; do
  case "${argument}" in
    -W[alp],* | -Wno-narrowing) ;;
    -W*) continue ;;
    -I*/targets/*-linux/include*) blind_to USE_CUDA && continue ;;
    -D*)
      macro="${argument#-D}"
      blind_to "${macro%%=*}" && continue
      ;;
  esac
  arguments+=("${argument}")
done
exec "${arguments[@]}" -w
