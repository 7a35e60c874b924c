schema_version: 1

package:
  name: onnxruntime
  version: ${{ version }}

build:
  script: build.sh
  dynamic_linking:
    binary_relocation: false  # build.sh sets the search paths
    missing_dso_allowlist:
      - "*"  # the run requirements are not installed for the build; `verify` checks them
  prefix_detection:
    ignore: true
  python:
    entry_points:
      - onnxruntime_test = onnxruntime.tools.onnxruntime_test:main

requirements:
  build:
    - patchelf
    - unzip
  host:
    - python
  run:
    - python
    - libgcc
    - libstdcxx
    - packaging
    - python-flatbuffers
    - protobuf >=4.25.8
    - if: match(version, "<1.19")
      then:
        - libzlib
        - numpy >=1.21.6,<2
      else: numpy >=1.21.6
    - if: match(version, "<1.24")
      then:
        - coloredlogs
        - sympy
    - if: cuda_major == 11
      then:
        - cudatoolkit >=11.8,<12
        - cudnn >=8.5,<9
    # cuda-version picks the matching release of each. From 1.28 the provider loads cuDNN,
    # cuFFT and NVRTC at run time, so its ELF header does not name them.
    - if: cuda_major >= 12
      then:
        - cuda-cudart
        - cuda-nvrtc
        - cudnn >=9,<10
        - libcublas
        - libcufft
        - libcurand
    - if: tensorrt_enabled
      then:
        - libnvinfer ${{ tensorrt_range }}
        - libnvonnxparser ${{ tensorrt_range }}
    - if: tensorrt_enabled and cuda_major == 11
      then: libnvinfer-plugin ${{ tensorrt_range }}

tests:
  - package_contents:
      site_packages:
        - onnxruntime
        - if: cuda_enabled
          then: onnxruntime/capi/libonnxruntime_providers_cuda.so
        - if: tensorrt_enabled
          then: onnxruntime/capi/libonnxruntime_providers_tensorrt.so
  - python:
      imports:
        - onnxruntime
      pip_check: true
  - script: python tests/run_model.py
    files:
      recipe:
        - tests/run_model.py
  # Naming them here says that only this test needs them: the others run without.
  - if: tensorrt_enabled
    then:
      script: python tests/load_tensorrt_provider.py
      files:
        recipe:
          - tests/load_tensorrt_provider.py
      requirements:
        run:
          - libnvinfer
          - libnvonnxparser
          - if: cuda_major == 11
            then: libnvinfer-plugin

about:
  homepage: https://onnxruntime.ai
  repository: https://github.com/microsoft/onnxruntime
  summary: ONNX Runtime, repackaged from Microsoft's wheel
  license: MIT
  license_file:
    - unpacked/onnxruntime/LICENSE
    - unpacked/onnxruntime/ThirdPartyNotices.txt
