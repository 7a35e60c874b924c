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
    ignore: true  # no file holds the prefix

requirements:
  build:
    - patchelf
    - libarchive >=3.7
  host:
    - python
  run:
    - python
    - libgcc
    - libstdcxx
    - packaging
    - python-flatbuffers
    - protobuf >=4.25.8
    - if: match(version, "<1.18")
      then: libzlib
    - if: match(version, "<1.19")
      then: numpy >=1.24.2,<2
      else: numpy >=1.21.6
    - if: match(version, "<1.24")
      then: coloredlogs
    - if: match(version, "<1.25")
      then: sympy
    - if: cuda_enabled
      then: cudnn ${{ cudnn_range }}
    - if: cuda_major == 11
      then: cudatoolkit >=11.8,<12
    # cuda-version picks the matching release of each. From 1.28 the provider loads cuDNN,
    # cuFFT and NVRTC at run time, so its ELF header does not name them.
    - if: cuda_major >= 12
      then:
        - cuda-cudart
        - cuda-nvrtc
        - libcublas
        - libcufft
        - libcurand
    - if: tensorrt_enabled
      then:
        - libnvinfer ${{ tensorrt_range }}
        - libnvonnxparser ${{ tensorrt_range }}
        # Recent providers open it at run time, and only log a line if it is absent.
        - libnvinfer-plugin ${{ tensorrt_range }}

tests:
  - package_contents:
      site_packages:
        - onnxruntime
        - if: cuda_enabled
          then: onnxruntime/capi/libonnxruntime_providers_cuda.so
        - if: tensorrt_enabled
          then: onnxruntime/capi/libonnxruntime_providers_tensorrt.so
  - script:
      - python -m pip check
      - python -m pip show onnxruntime
      - if: cuda_enabled
        then: python -m pip show onnxruntime-gpu
    requirements:
      run:
        - pip
  - script:
      content: python tests/run_model.py
      env:
        ORT_DISABLE_TELEMETRY: "1"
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
          - libnvinfer-plugin

about:
  homepage: https://onnxruntime.ai
  repository: https://github.com/microsoft/onnxruntime
  summary: ONNX Runtime, repackaged from Microsoft's wheel
  license: MIT AND BSL-1.0
  license_file:
    - unpacked/onnxruntime/LICENSE
    - unpacked/onnxruntime/ThirdPartyNotices.txt  # the licenses of what is linked into it
