"""check_module.py VARIANT: the module was compiled as its name says, and computes rightly."""

import sys

import example

assert example.backend() == sys.argv[1].split("_")[0], example.backend()
assert example.saxpy_cpu(2, [1, 2, 3], [10, 20, 30]) == [12, 24, 36]
