# yaml-language-server: $schema=../../schemas/feedstock.schema.json
format: 1
prebuilt: onnxruntime-prebuilt
axes: [cuda, tensorrt, slim, nccl]
build_number: 1
default_release: "1.31.0"

exclude:
  # Delete the next line to build TensorRT for every CUDA.
  - {markers: tensorrt, cuda: "!=13.0", compiled: all, kind: policy, reason: "This recipe builds TensorRT only for CUDA 13.0; one line in its feedstock.yaml says so."}
  - markers: [slim, nccl]
    kind: incompatible
    reason: The NCCL operators are CUDA kernels, and the slim provider has none.

# Measured on 1.21.0 and rounded up. The full CUDA provider's are scaled from a sample of its kernels.
costs:
  - {memory_per_compiler_gb: 2.5, disk_gb: 8, cpu_hours: 2}
  - {markers: slim, disk_gb: 12}
  - {markers: cuda, without: slim, compiled: all, memory_per_compiler_gb: 6, disk_gb: 30}
  - {markers: cuda, without: slim, compiled: all, cpu_hours: 1.2, cpu_hours_per_arch: 4.85}
  # TensorRT adds a provider of its own and leaves the CUDA kernels alone, so CI compiles them once.
  - {markers: cuda, without: slim, compiled: all, cached_cpu_hours: 3, same_objects_without: tensorrt}
  - {compiled: core, disk_gb: 16, cpu_hours: 1.5}
  - {compiled: provider, memory_per_compiler_gb: 1.5, disk_gb: 12, cpu_hours: 0.1}
  - {compiled: nothing, disk_gb: 6, cpu_hours: 0.05}
  # Six packages, each about as large as conda-forge's of 1.30.0.
  - {packages_gb: 0.1}
  - {markers: cuda, without: slim, packages_gb: 1.8}

releases:
  "1.31.0":
    sources:
      onnxruntime:
        url: https://github.com/microsoft/onnxruntime/archive/refs/tags/v{version}.tar.gz
        sha256: a7e84230b5d509e48fbd6b73c2453a56345ccb22da34a46dac1f0cb4a2d6507b
    libraries:
      # TensorRT 8 needs cuDNN 8, and this release cuDNN 9.
      tensorrt: {default: "11.1", works: ">=10", tested: "10.14"}
    tested_cuda: "13"
    ptx: false  # its FP4 kernels use an instruction that nvcc refuses in PTX for 100 and later
    specific_archs: [90, 100, 110, 120]
    context: {dependencies: fetched}
    exclude:
      - {cuda: "<12", kind: incompatible, reason: Upstream dropped CUDA 11 in release 1.25.}
      - markers: nccl
        kind: incompatible
        reason: Its NCCL operators include a header that upstream deleted in pull request 28467, and their port had not landed.

  "1.30.0":
    sources:
      onnxruntime:
        url: https://github.com/microsoft/onnxruntime/archive/refs/tags/v{version}.tar.gz
        sha256: f6681ecbddf53898adf0cc9e8e9e84657485b84d2eca3c8aa353de6d7dd417ef
    libraries:
      # TensorRT 8 needs cuDNN 8, and this release cuDNN 9.
      tensorrt: {default: "11.1", works: ">=10", tested: "10.14"}
    tested_cuda: "13"
    ptx: false  # its FP4 kernels use an instruction that nvcc refuses in PTX for 100 and later
    specific_archs: [90, 100, 110, 120]
    context: {dependencies: fetched}
    exclude:
      - {cuda: "<12", kind: incompatible, reason: Upstream dropped CUDA 11 in release 1.25.}
      - markers: nccl
        kind: incompatible
        reason: Its NCCL operators include a header that upstream deleted in pull request 28467, and their port had not landed.

  "1.21.0":
    sources:
      onnxruntime:
        file: onnxruntime_1.21.0+dfsg.orig.tar.xz
        sha256: 32df1f82bd6b07b18372c0f387133214905cbde7a586b3ad83f0ed0075f80273
        note: It is the tarball of Debian trixie's source package onnxruntime; a checkout of v1.21.0 serves too.
      safeint:
        file: SafeInt.hpp
        sha256: 932a5d6c247de3b68865f84b31d7b80deb8ae83d08162d4aa0595ed8918fd250
        note: It is in Debian trixie's libsafeint-dev; a checkout of dcleblanc/SafeInt at 3.0.28 serves too.
      onnx:
        index: onnx
        file: onnx-1.17.0.tar.gz
        sha256: 48ca1a91ff73c1d5e3ea2eef20ae5d0e709bb8a2355ed798ffc2169753013fd3
      cudnn_frontend:  # only its headers are used, so this wheel serves every platform
        when: {markers: cuda, without: slim}
        index: nvidia-cudnn-frontend
        file: nvidia_cudnn_frontend-1.7.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl
        sha256: c220652e91579e221dc04ff657388667144cf384619e544ffaf4c3a822838383
    libraries:
      tensorrt: {works: "<11", tested: "10.8"}
    tested_cuda: ">=11.8,<=12.8"
    context: {dependencies: packaged}
    exclude:
      - cuda: ">=13"
        without: slim
        kind: incompatible
        reason: The CUDA kernels of 1.21.0 use APIs that CUDA 13 removed; cuda130_tensorrt_slim has none of them.

# The releases whose wheels --prebuilt can complete. Each hash is from the history of conda-forge's
# recipe or of Homebrew's formula, and none was confirmed by a download here.
wheel_releases:
  "1.32.0":
    sources: {onnxruntime: {url: &archive "https://github.com/microsoft/onnxruntime/archive/refs/tags/v{version}.tar.gz", sha256: 8bb6dde72d89509b8c014a440bf113505d86af99e8f143da3de1a3feb8132561}}
    libraries: {tensorrt: {default: "11.1", works: ">=10", tested: "10.14"}}
    context: {dependencies: fetched}
  "1.31.1":
    sources: {onnxruntime: {url: *archive, sha256: 92ffbf8b97872fd1e73c9eebdf3319d9a3b24919ae438d27db903b72ee08939e}}
    libraries: {tensorrt: {default: "11.1", works: ">=10", tested: "10.14"}}
    context: {dependencies: fetched}
  "1.31.0":
    sources: {onnxruntime: {url: *archive, sha256: a7e84230b5d509e48fbd6b73c2453a56345ccb22da34a46dac1f0cb4a2d6507b}}
    libraries: {tensorrt: {default: "11.1", works: ">=10", tested: "10.14"}}
    context: {dependencies: fetched}
  "1.30.0":
    sources: {onnxruntime: {url: *archive, sha256: f6681ecbddf53898adf0cc9e8e9e84657485b84d2eca3c8aa353de6d7dd417ef}}
    libraries: {tensorrt: {default: "11.1", works: ">=10", tested: "10.14"}}
    context: {dependencies: fetched}
  "1.29.0":
    sources: {onnxruntime: {url: *archive, sha256: 0f065cfd3816eaa4b709a057ea0e237ebc6463843af44a439e0d81af76d6620e}}
    libraries: {tensorrt: {default: "11.1", works: ">=10", tested: "10.14"}}
    context: {dependencies: fetched}
  "1.28.0":
    sources: {onnxruntime: {url: *archive, sha256: 9616cbdbbfcb1420b3261cd280a047d74ab0a249825e577b0e2dd310e22f6b83}}
    libraries: {tensorrt: {default: "11.1", works: ">=10", tested: "10.14"}}
    context: {dependencies: fetched}
  "1.27.0":
    sources: {onnxruntime: {url: *archive, sha256: b41d09905a3c2f3a25709d1dcce8ef3942a4c2799d1046f74be7b6bbebc45e6a}}
    libraries: {tensorrt: {default: "11.1", works: ">=10", tested: "10.14"}}
    context: {dependencies: fetched}
  "1.26.0":
    sources: {onnxruntime: {url: *archive, sha256: 2a90eb9a306c1eeb29213f5b165a55008ac5cb7d27e0935c4458c51a49ef091d}}
    libraries: {tensorrt: {works: ">=10,<11"}}
    context: {dependencies: fetched}
  "1.25.1":
    sources: {onnxruntime: {url: *archive, sha256: b0c49a093976bf84f099a19aa13a46bd1d213e1d13b34ffe3b0916657209a844}}
    libraries: {tensorrt: {works: ">=10,<11"}}
    context: {dependencies: fetched}
  "1.24.4":
    sources: {onnxruntime: {url: *archive, sha256: 0cf4d2ee4392fbb8aedaabc6b2ba11b4a680d1071fa4f75546c2289ca5b404cf}}
    libraries: {tensorrt: {works: ">=10,<11"}}
    context: {dependencies: fetched}
  "1.23.2":
    sources: {onnxruntime: {url: *archive, sha256: 99bcf964ce4e869d823c99b2294562a9050cbfa8e76ec81c8683cb3c7e19c2b4}}
    libraries: {tensorrt: {works: ">=10,<11"}}
    context: {dependencies: fetched}
  "1.22.0":
    sources: {onnxruntime: {url: *archive, sha256: 08b078eb7afbf376064b2b0f1781e3d78151cac0592988a0c0ec78bf72fde810}}
    libraries: {tensorrt: {works: ">=10,<11"}}
    context: {dependencies: fetched}
  "1.21.1":
    sources: {onnxruntime: {url: *archive, sha256: afd53e380d534c5285598f0010b9fe99c6c05ea83de11bddf3b9d51686746a03}}
    libraries: {tensorrt: {works: "<11", tested: "10.8"}}
    context: {dependencies: fetched}
  "1.21.0":
    sources:
      onnxruntime:
        url: *archive
        sha256:
          - b395c72e0e6c6cb28525f4617bc8477c99cf65659c20439fe955c511c2da2cd9
          - 32df1f82bd6b07b18372c0f387133214905cbde7a586b3ad83f0ed0075f80273  # Debian's tarball
      safeint:
        when: {compiled: [provider, core]}
        url: https://github.com/dcleblanc/SafeInt/archive/refs/tags/3.0.28.tar.gz
        sha256:
          - d6b164bcea92a746e4d44132e505c7ab1816d1089ba99ebc674ccd4b70262ed5
          - 932a5d6c247de3b68865f84b31d7b80deb8ae83d08162d4aa0595ed8918fd250  # Debian's SafeInt.hpp
      onnx:
        when: {compiled: core}
        index: onnx
        file: onnx-1.17.0.tar.gz
        sha256: 48ca1a91ff73c1d5e3ea2eef20ae5d0e709bb8a2355ed798ffc2169753013fd3
      cudnn_frontend:
        when: {compiled: core}
        index: nvidia-cudnn-frontend
        file: nvidia_cudnn_frontend-1.7.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl
        sha256: c220652e91579e221dc04ff657388667144cf384619e544ffaf4c3a822838383
    libraries: {tensorrt: {works: "<11", tested: "10.8"}}
    context: {dependencies: packaged}

# What `verify` holds each package of these names to, whoever built it.
promises:
  libraries:
    - {file: "onnxruntime_pybind11_state*.so", packages: onnxruntime}
    - {file: "libonnxruntime.so*", packages: onnxruntime-cpp}
    - file: libonnxruntime_providers_cuda.so
      markers: cuda
      loaded_after: libonnxruntime_providers_shared.so
    - {file: libonnxruntime_providers_cuda.so, markers: cuda, without: slim, kernels: true}
    - file: libonnxruntime_providers_cuda.so
      markers: cuda
      without: slim
      release: ">=1.28"
      loads: [libcudnn.so.9, libcufft, libnvrtc]
    - {file: libonnxruntime_providers_cuda.so, markers: nccl, links: libnccl}
    - file: libonnxruntime_providers_tensorrt.so
      markers: tensorrt
      links: [libnvinfer, libnvonnxparser]
      loaded_after: libonnxruntime_providers_shared.so
  gpu_tests:
    - {script: verify/run_on_gpu.py, packages: onnxruntime, markers: cuda}
  shape_inference:
    command: python -m onnxruntime.tools.symbolic_shape_infer --auto_merge --input MODEL --output OUTPUT
    domains: com.microsoft
