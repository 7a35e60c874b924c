schema_version: 1

context:
  major: ${{ version[:2] | replace(".", "") | int }}

recipe:
  name: tensorrt-prebuilt
  version: ${{ version }}

# TensorRT 8 uses cuDNN and cuBLAS.
x-cuda-libraries: &cuda_libraries
  - if: major == 8
    then:
      - cudnn >=8.3,<9
      - ${{ "cudatoolkit" if cuda_major < 12 else "libcublas" }}

# From TensorRT 10 libnvinfer needs these, though its ELF header does not name them.
x-cuda-runtime: &cuda_runtime
  - if: major > 8 and cuda_major >= 12
    then:
      - cuda-cudart
      - cuda-nvrtc
  - if: major > 8 and cuda_major < 12
    then: cudatoolkit

# patchelf corrupts these libraries, so they stay byte for byte NVIDIA's.
x-untouched: &untouched
  script: build.sh
  dynamic_linking:
    binary_relocation: false
    missing_dso_allowlist:
      - "*"
  prefix_detection:
    ignore: true

# The wheel has no headers, so there are no -devel packages.
outputs:
  - package:
      name: libnvinfer
    build: *untouched
    requirements:
      build:
        - libarchive >=3.7
      run:
        - libgcc
        - libstdcxx
        - *cuda_runtime
        - *cuda_libraries
    tests:
      - package_contents:
          files:
            - lib/libnvinfer.so.${{ major }}
            - lib/libnvinfer_builder_resource*.so*  # opened by file name when an engine is built
      - script: python tests/check_version.py ${{ version }}
        files:
          recipe:
            - tests/check_version.py
        requirements:
          run:
            - python >=3.10

  - package:
      name: libnvinfer-plugin
    build: *untouched
    requirements:
      build:
        - libarchive >=3.7
      run:
        - libnvinfer ==${{ version }}
        - *cuda_libraries
    tests:
      - package_contents:
          files:
            - lib/libnvinfer_plugin.so.${{ major }}

  - package:
      name: libnvonnxparser
    build: *untouched
    requirements:
      build:
        - libarchive >=3.7
      run:
        - libnvinfer ==${{ version }}
        - if: major == 8
          then: libnvinfer-plugin ==${{ version }}
    tests:
      - package_contents:
          files:
            - lib/libnvonnxparser.so.${{ major }}

about:
  homepage: https://developer.nvidia.com/tensorrt
  summary: NVIDIA TensorRT's runtime, repackaged from NVIDIA's wheel
  license: LicenseRef-NVIDIA-TensorRT
  documentation: https://docs.nvidia.com/deeplearning/tensorrt/sla
  license_file: LICENSE.txt
