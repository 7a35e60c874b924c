schema_version: 1

# With --prebuilt, Microsoft's wheel gives all but the `compiled_parts`.
context:
  uses_wheel: ${{ compiled_parts != "all" }}
  builds_core: ${{ compiled_parts in ["all", "core"] }}
  compiles: ${{ compiled_parts != "nothing" }}
  # TensorRT 8's plugin library is linked to cuDNN 8, and the wheel's CUDA provider to cuDNN 9.
  cudnn_major: ${{ 8 if not uses_wheel and tensorrt_enabled and match(tensorrt_version, "<9") else 9 }}

recipe:
  name: onnxruntime
  version: ${{ version }}

x-prepare: &prepare
  # Upstream's pinned, patched dependencies, and never a namesake from the environment.
  - if: dependencies == "fetched"
    then: RECIPE_CMAKE_ARGS=-DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=NEVER
  - if: compiles and match(version, ">=1.27")
    then: bash "${RECIPE_DIR}/mend_source.sh"
  - if: match(version, ">=1.25")
    then: RECIPE_CMAKE_ARGS+=" -DCMAKE_CXX_STANDARD=20"

x-script: &script
  content:
    - if: builds_core
      then: bash "${RECIPE_DIR}/install.sh"
      else:
        - export RECIPE_CMAKE_ARGS=
        - *prepare
        - bash "${RECIPE_DIR}/wheel/build.sh"
    - bash "${RECIPE_DIR}/keep_licenses.sh"

x-build: &build
  - if: compiles
    then:
      - ${{ compiler('cxx') }}
      - ${{ stdlib('c') }}
      - ccache
      - ninja
  - cmake >=3.28,<4
  - if: builds_core
    then:
      - ${{ compiler('c') }}
      - patch
  - if: builds_core and cuda_enabled
    then: ${{ compiler('cuda') }}
  - if: builds_core and cuda_enabled and build_platform != target_platform
    then:
      - cuda-cudart-dev
      - cuda-nvrtc-dev
  - if: builds_core and dependencies == "packaged"
    then: libprotobuf 5.28.*
  - if: uses_wheel
    then:
      - patchelf
      - unzip
  - if: uses_wheel and compiles
    then: pyelftools

x-host: &host
  - if: compiles and (dependencies == "packaged" or not builds_core)
    then:
      - eigen 5.0.*
      - howardhinnant_date 3.*
      - libboost-headers
      - ms-gsl 4.*
  - if: compiles and dependencies == "packaged"
    then:
      - flatbuffers 23.5.26.*
      - libabseil 20240722.*
  - if: builds_core and dependencies == "packaged"
    then:
      - dlpack
      - libprotobuf 5.28.*
      - nlohmann_json 3.*
      - pybind11 2.13.*
      - re2
  - if: compiles and cuda_enabled
    then:
      - cuda-cudart-dev
      - cudnn ${{ cudnn_major }}.*
  - if: compiles and cuda_enabled and not slim_enabled
    then:
      - libcublas-dev
      - libcufft-dev
      - libcurand-dev
      - libcusparse-dev
  - if: builds_core and cuda_enabled and not slim_enabled
    then:
      - cuda-driver-dev
      - cuda-nvrtc-dev
  - if: builds_core and cuda_enabled and not slim_enabled and dependencies == "packaged"
    then: cutlass 3.*
  - if: compiled_parts == "provider"
    then:  # the headers that nvcc would bring
      - cuda-cccl
      - cuda-crt-dev_${{ target_platform }}
  - if: compiles and tensorrt_enabled
    then:
      - libnvinfer-devel ${{ tensorrt_version }}.*
      - libnvinfer-plugin-devel ${{ tensorrt_version }}.*
      - libnvonnxparser-devel ${{ tensorrt_version }}.*
  - if: nccl_enabled
    then: nccl >=2  # a bare name would be pinned to the value of the nccl axis

# What the wheel's libraries link or open. cuda-version picks the matching release of each.
x-wheel-needs: &wheel_needs
  - if: not compiles
    then:
      - libgcc
      - libstdcxx
  - if: uses_wheel and cuda_enabled
    then:
      - cuda-cudart
      - cuda-nvrtc
      - cudnn ${{ cudnn_range }}
      - libcublas
      - libcufft
      - libcurand
  - if: tensorrt_enabled and not compiles
    then:
      - libnvinfer ${{ tensorrt_range }}
      - libnvinfer-plugin ${{ tensorrt_range }}
      - libnvonnxparser ${{ tensorrt_range }}

x-unlinked: &unlinked
  from_package:
    # Upstream looks for cuDNN even where the slim provider does not link it.
    - if: slim_enabled
      then: cudnn
    - if: uses_wheel
      then: libcusparse-dev
    - if: compiled_parts == "provider"
      then: [flatbuffers, howardhinnant_date, libabseil]  # only their headers are used

x-linking: &linking
  binary_relocation: ${{ builds_core }}  # wheel/build.sh sets the search paths
  missing_dso_allowlist:
    - libcuda.so.1  # the driver's
    - if: not compiles
      then: "*"  # the run requirements are not installed for the build; `verify` checks them

# Each output lists the compile's requirements again, and so has their run exports itself.
x-inherit: &inherit
  from: onnxruntime-core
  run_exports: false

outputs:
  # It configures and compiles once, for the C++ library and for every Python.
  - staging:
      name: onnxruntime-core
    build:
      script:
        content:
          - export RECIPE_CMAKE_ARGS=
          - if: uses_wheel
            then: bash "${RECIPE_DIR}/wheel/check_release.sh"
          - if: builds_core
            then:
              - if: dependencies == "packaged"
                then: source "${RECIPE_DIR}/releases/1.21.0/prepare.sh"
              - *prepare
              - if: dependencies == "fetched" and target_platform == "linux-aarch64"
                then: RECIPE_CMAKE_ARGS+=" -Donnxruntime_USE_KLEIDIAI=ON -Donnxruntime_USE_SVE=ON"
              # The FP4 kernels are on by default, and stop the configure step under an older CUDA.
              - if: match(version, ">=1.30") and cuda_enabled and match(cuda_compiler_version, "<12.8")
                then: RECIPE_CMAKE_ARGS+=" -Donnxruntime_USE_FP4_QMOE=OFF"
              - if: slim_enabled
                then: >-
                  RECIPE_CMAKE_ARGS+=" -Donnxruntime_CUDA_MINIMAL=ON -Donnxruntime_USE_FLASH_ATTENTION=OFF
                  -Donnxruntime_USE_LEAN_ATTENTION=OFF -Donnxruntime_USE_MEMORY_EFFICIENT_ATTENTION=OFF"
              # These kernels are on by default, and the slim provider would not load for want of them.
              - if: slim_enabled and match(version, ">=1.30")
                then: RECIPE_CMAKE_ARGS+=" -Donnxruntime_USE_FPA_INTB_GEMM=OFF"
              - if: nccl_enabled
                then: RECIPE_CMAKE_ARGS+=" -Donnxruntime_USE_NCCL=ON -Donnxruntime_NCCL_HOME=$PREFIX"
              - if: tensorrt_enabled
                then: >-
                  export TENSORRT_CMAKE_ARGS="-Donnxruntime_USE_TENSORRT=ON
                  -Donnxruntime_USE_TENSORRT_BUILTIN_PARSER=ON -Donnxruntime_TENSORRT_HOME=$PREFIX"
              - bash "${RECIPE_DIR}/build.sh"
        env:
          PKG_VERSION: ${{ version }}  # rattler-build sets it for packages alone
    requirements:
      build:
        - if: builds_core
          then:
            - *build
            - python >=3.11
            - numpy >=2
      host:
        - if: builds_core
          then: *host

  - package:
      name: onnxruntime-cpp
    inherit: *inherit
    build:
      script: *script
      dynamic_linking: *linking
    requirements:
      build:
        - *build
        - if: compiles and uses_wheel
          then: python >=3.11
        - if: not compiles and match(version, ">=1.29")
          then:  # for wheel/telemetry_off.c
            - ${{ compiler('cxx') }}
            - ${{ stdlib('c') }}
      host: *host
      run: *wheel_needs
      ignore_run_exports: *unlinked
      run_exports:
        # The library's symbols carry the patch version.
        - ${{ pin_subpackage('onnxruntime-cpp', upper_bound='x.x.x') }}
    tests:
      - package_contents:
          include:
            - onnxruntime/onnxruntime_cxx_api.h
            - onnxruntime/core/session/onnxruntime_cxx_api.h
          lib:
            - onnxruntime
            - if: cuda_enabled
              then: onnxruntime_providers_cuda
            - if: tensorrt_enabled
              then: onnxruntime_providers_tensorrt
          files:
            - lib/cmake/onnxruntime/onnxruntimeConfig.cmake
      - script:
          content:
            - if: tensorrt_enabled
              then: bash tests/run_cpp_program.sh tensorrt
              else: bash tests/run_cpp_program.sh
          env:
            ORT_DISABLE_TELEMETRY: "1"
        files:
          recipe:
            - tests/
        requirements:
          run:
            - ${{ compiler('cxx') }}
            - ${{ stdlib('c') }}
            - cmake
            - ninja
            - python >=3.11

  - package:
      name: onnxruntime
    inherit: *inherit
    build:
      script: *script
      dynamic_linking: *linking
      python:
        entry_points:
          - onnxruntime_test = onnxruntime.tools.onnxruntime_test:main
    requirements:
      build:
        - *build
        - if: builds_core and build_platform != target_platform
          then:
            - python
            - cross-python_${{ target_platform }}
            - numpy
      host:
        - *host
        - python
        - if: builds_core
          then:
            - numpy >=2
            - packaging
            - pip
            - setuptools
            - wheel
      run:
        - *wheel_needs
        - python
        - if: not builds_core
          then: numpy >=1.21.6
        - packaging
        - protobuf
        - python-flatbuffers
        - if: match(version, "<1.24")
          then: coloredlogs
        - if: match(version, "<1.25")
          then: sympy
      ignore_run_exports: *unlinked
    tests:
      - package_contents:
          site_packages:
            - onnxruntime
            - onnxruntime-${{ version }}.dist-info/METADATA
            - if: cuda_enabled
              then:
                - onnxruntime/capi/libonnxruntime_providers_cuda.so
                - onnxruntime_gpu-${{ version }}.dist-info/METADATA
            - if: tensorrt_enabled
              then: onnxruntime/capi/libonnxruntime_providers_tensorrt.so
      - script: python -m pip check
        requirements:
          run:
            - pip
      - script:
          content:
            - python tests/run_model.py
            - if: uses_wheel and tensorrt_enabled
              then: python tests/load_tensorrt_provider.py
          env:
            ORT_DISABLE_TELEMETRY: "1"
        files:
          recipe:
            - tests/

about:
  homepage: https://onnxruntime.ai
  repository: https://github.com/microsoft/onnxruntime
  summary: ONNX Runtime, an inference engine for machine learning models
  license: MIT AND BSL-1.0
  license_file:
    - onnxruntime/LICENSE
    - onnxruntime/ThirdPartyNotices.txt
    - if: builds_core or (compiles and dependencies == "fetched")
      then: vendored/
