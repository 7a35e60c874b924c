# A small C++/CUDA library with a Python module. Copy this folder to start a package of your own.
schema_version: 1

recipe:
  name: example
  version: ${{ version }}

source:
  - path: src
    use_gitignore: false

x-build: &build
  - ${{ compiler('cxx') }}
  - ${{ stdlib('c') }}
  - if: cuda_enabled
    then: ${{ compiler('cuda') }}
  - ccache  # with it here, the outputs and every later build share their objects
  - cmake
  - ninja

outputs:
  - package:
      name: example-cpp
    build:
      script: build.sh
    requirements:
      build: *build
      host:
        - if: cuda_enabled
          then: cuda-cudart-dev
      run_exports:
        - ${{ pin_subpackage('example-cpp', upper_bound='x') }}
    tests:
      - package_contents:
          include:
            - example.h
          lib:
            - example
          bin:
            - example-saxpy
      - script: example-saxpy cpu

  - package:
      name: example
    build:
      script: build.sh
    requirements:
      build: *build
      host:
        - python
        - if: cuda_enabled
          then: cuda-cudart-dev
      run:
        - python
    tests:
      - script: python tests/check_module.py ${{ variant_name }}
        files:
          recipe:
            - tests/check_module.py

about:
  summary: Computes a * x + y on the CPU or a GPU
  license: Apache-2.0
