# A feedstock for the tests, in the shape of conda-forge's onnxruntime. Its source is a stand-in.
context:
  version: "1.21.0"
  build: 0
  with_cuda: ${{ cuda_compiler_version != "None" }}
  number: ${{ build + 200 if with_cuda else build }}
  accelerator: ${{ "cuda" ~ (cuda_compiler_version | version_to_buildstring) if with_cuda else "cpu" }}

recipe:
  name: onnxruntime-split
  version: ${{ version }}

source:
  path: source

build:
  number: ${{ number }}
  skip:
    - not linux

outputs:
  - staging:
      name: onnxruntime-compiled
    build:
      script:
        file: compile.sh
        env:
          WITH_CUDA: ${{ "ON" if with_cuda else "OFF" }}
    requirements:
      build:
        - ${{ compiler('cxx') }}
        - ${{ stdlib('c') }}
        - if: with_cuda
          then: ${{ compiler('cuda') }}
        - cmake
        - ninja
      host:
        - if: with_cuda
          then:
            - cuda-version ${{ cuda_compiler_version }}.*
            - cuda-cudart-dev
            - cudnn

  # The core and the providers.
  - package:
      name: onnxruntime-cpp
    inherit: onnxruntime-compiled
    build:
      string: h${{ hash }}_${{ number }}_${{ accelerator }}
      files:
        - include/onnxruntime/**
        - lib/libonnxruntime*
    requirements:
      # conda-smithy drops the pins that only a staging output uses.
      build:
        - ${{ compiler('cxx') }}
        - ${{ stdlib('c') }}
        - if: with_cuda
          then: ${{ compiler('cuda') }}
      run:
        - if: with_cuda
          then: __cuda
    tests:
      - package_contents:
          include:
            - onnxruntime/core.h
          lib:
            - onnxruntime

  # Only the Python part, which is compiled for each Python in the staged tree.
  - package:
      name: onnxruntime
    inherit: onnxruntime-compiled
    build:
      string: py${{ python | version_to_buildstring }}h${{ hash }}_${{ number }}_${{ accelerator }}
      script: bind.sh
      files:
        - "**/site-packages/onnxruntime/**"
    requirements:
      build:
        - ${{ compiler('cxx') }}
        - ${{ stdlib('c') }}
      host:
        - python
      run:
        - python
        - ${{ pin_subpackage('onnxruntime-cpp', exact=True) }}
        - if: with_cuda
          then: __cuda
    tests:
      - python:
          imports:
            - onnxruntime
          pip_check: false
      - script: python -m onnxruntime

about:
  homepage: https://onnxruntime.ai
  summary: A stand-in for a maintainer's feedstock
  license: MIT
