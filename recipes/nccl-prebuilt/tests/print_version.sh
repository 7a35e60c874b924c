#!/usr/bin/env bash
# print_version.sh VERSION: a C program compiles, links and reports that release of NCCL.
set -euo pipefail

cat >print_version.c <<'C'
#include <nccl.h>
#include <stdio.h>

int main(void) {
  int code;
  if (ncclGetVersion(&code) != ncclSuccess) return 1;
  printf("%d.%d.%d\n", code / 10000, code / 100 % 100, code % 100);
  return 0;
}
C
cuda_headers="$(echo "${PREFIX}"/targets/*-linux/include)"
"${CC:-cc}" print_version.c -o print_version -I"${PREFIX}/include" -I"${cuda_headers}" \
  -L"${PREFIX}/lib" -Wl,-rpath,"${PREFIX}/lib" -lnccl
found="$(./print_version)"
echo "ncclGetVersion: ${found}"
[[ "$1" == "${found}".* ]]
