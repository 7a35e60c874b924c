#!/usr/bin/env bash
# Installs Microsoft's wheel without running any of it, so it works for either platform.
set -euo pipefail

bsdunzip -q wheel/*.whl -d unpacked
capi=unpacked/onnxruntime/capi
info="$(echo unpacked/*.dist-info)"

if [[ "${FEEDSTOCK_TENSORRT}" != 1 ]]; then
  rm -f "${capi}/libonnxruntime_providers_tensorrt.so"
fi

# An RPATH, unlike a RUNPATH, also serves the libraries that these load. NVIDIA's own have none.
for library in "${capi}"/*.so*; do
  # shellcheck disable=SC2016
  patchelf --force-rpath --set-rpath '$ORIGIN:$ORIGIN/../../../..' "${library}"
done

# conda owns these files now, and pip's list of their hashes no longer holds.
rm "${info}/RECORD"
echo conda >"${info}/INSTALLER"

# The GPU wheel is named onnxruntime-gpu; dependants ask `pip check` for onnxruntime.
plain="unpacked/onnxruntime-${PKG_VERSION}.dist-info"
if [[ "${info}" != "${plain}" ]]; then
  cp -r "${info}" "${plain}"
  sed -i 's/^Name: .*/Name: onnxruntime/' "${plain}/METADATA"
fi

mkdir -p "${SP_DIR}"
cp -rl unpacked/* "${SP_DIR}/"
bash "${RECIPE_DIR}/turn_telemetry_off.sh"

# An entry point of rattler-build's would hold the build's prefix, and the whole package would be
# compressed a second time to take that out.
cat >"${PREFIX}/bin/onnxruntime_test" <<'END'
#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/python" -m onnxruntime.tools.onnxruntime_test "$@"
END
chmod +x "${PREFIX}/bin/onnxruntime_test"

# rattler-build would start one Python for each file, which takes a minute in all.
# shellcheck disable=SC2154
if [[ "${build_platform}" == "${target_platform}" ]]; then
  "${PYTHON}" -m compileall -q -s "${PREFIX}" "${SP_DIR}/onnxruntime"
fi
