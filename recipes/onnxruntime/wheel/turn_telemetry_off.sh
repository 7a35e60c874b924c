#!/usr/bin/env bash
# Makes ORT_DISABLE_TELEMETRY=1 the default for the Python package that is in $SP_DIR.
set -euo pipefail

capi="${SP_DIR}/onnxruntime/capi"
grep -q ORT_DISABLE_TELEMETRY "${capi}"/*.so* || exit 0  # this release has no telemetry

line='import os; os.environ["ORT_DISABLE_TELEMETRY"] = os.environ.get("ORT_DISABLE_TELEMETRY") or "1"'
# For an import, whichever Python makes it and however it finds the package.
printf '\n# Added by the conda package: telemetry is off unless this is set to 0.\n%s\n' "${line}" \
  >>"${capi}/__init__.py"
# For what opens the library without an import: other Python packages, and other programs.
echo "${line}" >"${SP_DIR}/onnxruntime-telemetry.pth"
mkdir -p "${PREFIX}/etc/conda/activate.d"
# shellcheck disable=SC2016
echo 'export ORT_DISABLE_TELEMETRY="${ORT_DISABLE_TELEMETRY:-1}"' \
  >"${PREFIX}/etc/conda/activate.d/onnxruntime-telemetry.sh"
