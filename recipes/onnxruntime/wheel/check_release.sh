#!/usr/bin/env bash
# Stops a build that would complete a wheel with the source of another release.

read -r source_release <"${SRC_DIR}/onnxruntime/VERSION_NUMBER" || true
if [[ "${source_release%$'\r'}" != "${PKG_VERSION}" ]]; then
  echo "error: the source 'onnxruntime' is of release ${source_release%$'\r'}, and the wheel of" \
    "${PKG_VERSION}. Only the same release fits: give its source, or change --release."
  exit 1
fi
