# shellcheck shell=bash
# Unpacks Microsoft's wheel for a build that completes it, and gives the steps that such builds share.

wheel_file="$(echo "${SRC_DIR}"/wheel/*.whl)"
unpacked="${SRC_DIR}/unpacked"
capi="${unpacked}/onnxruntime/capi"
unzip -q "${wheel_file}" -d "${unpacked}"
rm "${unpacked}"/*.dist-info/RECORD

prove_fit() {
  "${BUILD_PREFIX}/bin/python" "${RECIPE_DIR}/wheel/fit.py" "$1" "${capi}/libonnxruntime.so.${PKG_VERSION}"
}

# install_microsofts FOLDER FILE...: installs files of the wheel, and records that they are.
install_microsofts() {
  local folder="$1" record="${PREFIX}/share/${PKG_NAME}/from-wheel.txt" file
  shift
  mkdir -p "${folder}" "${record%/*}"
  cp -Rlf "$@" "${folder}/"
  echo "# These files are Microsoft's, from ${wheel_file##*/}." >"${record}"
  for file in "$@"; do
    (cd "${PREFIX}" && find "${folder#"${PREFIX}/"}/${file##*/}" -type f)
  done | LC_ALL=C sort >>"${record}"
}
