"""A small feedstock in conda-forge's style, and a stand-in for conda-forge-pinning."""

from feedstock_gen.feedstock.existing.folder import find_feedstock
from feedstock_gen.feedstock.existing.project import open_feedstock
from feedstock_gen.generate.load.catalogs import bundled_root
from feedstock_gen.generate.load.loader import load_project
from feedstock_gen.tools.cache import Cache

PINNING = """\
cuda_compiler: [cuda-nvcc]
cuda_compiler_version:
  - None
  - 12.9  # [linux and os.environ.get("CF_CUDA_ENABLED", "False") == "True"]
c_stdlib_version:
  - 2.17
  - 2.28  # [linux and os.environ.get("CF_CUDA_ENABLED", "False") == "True"]
python: ["3.10.* *_cpython", "3.13.* *_cp313", "3.14.* *_cp314t"]
is_python_min: [true, false, false]
python_min: ["3.10"]
zlib: ["1.2", "1.3"]
channel_sources: [conda-forge]
zip_keys:
  - [cuda_compiler_version, c_stdlib_version]
  - [python, is_python_min]
"""

RECIPE = """\
context:
  version: "2.1"
  accelerator: ${{ "cpu" if cuda_compiler_version == "None" else "cuda" }}
recipe:
  name: comet-split
  version: ${{ version }}
build:
  number: 3
  skip: aarch64 and cuda_compiler_version != "None"
outputs:
  - package:
      name: libcomet
    build:
      string: ${{ accelerator }}_h${{ hash }}_3
    requirements:
      build:
        - if: cuda_compiler_version != "None"
          then: ${{ compiler('cuda') }}
      host:
        - if: cuda_compiler_version == "None"
          then: libblas * *${{ blas_impl }}
  - package:
      name: comet
    build:
      string: ${{ accelerator }}_py${{ python | version_to_buildstring }}h${{ hash }}_3
    requirements:
      host:
        - python
"""

OWN_CONFIG = """\
blas_impl:
  - mkl       # [x86_64]
  - openblas
"""


def opened(sandbox, *, more_channels=False):
    feedstock = find_feedstock(sandbox.root)
    return open_feedstock(
        feedstock, load_project(bundled_root()), Cache.at(), print, more_channels=more_channels
    )
