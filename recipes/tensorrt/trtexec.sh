#!/bin/sh
prefix="$(dirname "$(readlink -f "$0")")/.."
export LD_LIBRARY_PATH="${prefix}/lib${LD_LIBRARY_PATH:+:${LD_LIBRARY_PATH}}"
exec "${prefix}/libexec/tensorrt/trtexec" "$@"
