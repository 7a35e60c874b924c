# yaml-language-server: $schema=../schemas/variants.schema.json
# CUDA toolkits. A limit that is left out is taken from the release before it.
#
# Sources:
#   gcc_min, gcc_max   nixpkgs, cuda-modules/_cuda/db/bootstrap/nvcc.nix @00725608
#   glibc              the builds of conda-forge's libcublas (the higher of the two platforms)
#   min_driver         NVIDIA's "CUDA minor version compatibility" page: the floor for the major
#   ptx_driver         the driver that each toolkit was released with, from second-hand copies
#                      of NVIDIA's release notes
#   architectures      nixpkgs, cuda-modules/_cuda/db/bootstrap/cuda.nix @12803897; additions
#                      after CUDA 13.0 were not checked
#   server_toolkit     NVIDIA's post on CUDA 13.0 for Jetson Thor, which excepts Orin, and the notes
#                      of TensorRT 10.16.1, whose file for CUDA 13.2 is the first to serve it
#   default_archs      our choice; for 12.9 and 13.0, what conda-forge builds ONNX Runtime for
format: 1

toolkits:
  # Rows for TensorRT 8. conda-forge has no nvcc before CUDA 12, so these serve only repackaging.
  "10.2": {runtime: cudatoolkit}
  "11.0": {runtime: cudatoolkit, min_driver: "450.80.02"}
  "11.1": {runtime: cudatoolkit, min_driver: "450.80.02"}
  "11.2": {runtime: cudatoolkit, min_driver: "450.80.02"}
  "11.3": {runtime: cudatoolkit, min_driver: "450.80.02"}
  "11.4": {runtime: cudatoolkit, min_driver: "450.80.02"}
  "11.5": {runtime: cudatoolkit, min_driver: "450.80.02"}
  "11.6": {runtime: cudatoolkit, min_driver: "450.80.02"}
  "11.7": {runtime: cudatoolkit, min_driver: "450.80.02"}
  "11.8":
    gcc_min: "6"
    gcc_max: "11"
    min_driver: "450.80.02"
    ptx_driver: "520.61.05"
    runtime: cudatoolkit
  "12.0":
    gcc_min: "6"
    gcc_max: "12"
    min_driver: "525"
    ptx_driver: "525.60.13"
    compiler: cuda-nvcc
    default_archs: [70, 75, 80, 86, 89, 90]
  "12.1":
    gcc_min: "6"
    gcc_max: "12"
    min_driver: "525"
    ptx_driver: "530.30.02"
    compiler: cuda-nvcc
    default_archs: [70, 75, 80, 86, 89, 90]
  "12.2":
    gcc_min: "6"
    gcc_max: "12"
    min_driver: "525"
    ptx_driver: "535.54.03"
    compiler: cuda-nvcc
    default_archs: [70, 75, 80, 86, 89, 90]
  "12.3":
    gcc_min: "6"
    gcc_max: "12"
    min_driver: "525"
    ptx_driver: "545.23.06"
    compiler: cuda-nvcc
    default_archs: [70, 75, 80, 86, 89, 90]
  "12.4":
    gcc_min: "6"
    gcc_max: "12"  # NVIDIA allows 13; conda-forge's nvcc package does not
    glibc: "2.17"
    min_driver: "525"
    ptx_driver: "550.54.14"
    compiler: cuda-nvcc
    default_archs: [70, 75, 80, 86, 89, 90]
  "12.5":
    gcc_min: "6"
    gcc_max: "13"
    glibc: "2.17"
    min_driver: "525"
    ptx_driver: "555.42.02"
    compiler: cuda-nvcc
    default_archs: [70, 75, 80, 86, 89, 90]
  "12.6":
    gcc_min: "6"
    gcc_max: "13"
    glibc: "2.28"
    min_driver: "525"
    ptx_driver: "560.28.03"
    compiler: cuda-nvcc
    default_archs: [70, 75, 80, 86, 89, 90]
  "12.8":
    gcc_min: "6"
    gcc_max: "14"
    glibc: "2.28"
    min_driver: "525"
    ptx_driver: "570.26"
    compiler: cuda-nvcc
    default_archs: [70, 75, 80, 86, 89, 90, 100, 120]
  "12.9":
    gcc_min: "6"
    gcc_max: "14"
    glibc: "2.28"
    min_driver: "525"
    ptx_driver: "575.51.03"
    compiler: cuda-nvcc
    default_archs: [70, 75, 80, 86, 89, 90, 100, 120]
  "13.0":
    gcc_min: "6"
    gcc_max: "15"
    glibc: "2.28"
    min_driver: "580"
    ptx_driver: "580.65.06"
    compiler: cuda-nvcc
    default_archs: [75, 80, 86, 89, 90, 100, 110, 120]
  "13.1":
    gcc_min: "6"
    gcc_max: "15"
    glibc: "2.28"
    min_driver: "580"
    ptx_driver: "590.44.01"
    compiler: cuda-nvcc
    default_archs: [75, 80, 86, 89, 90, 100, 110, 120]
  "13.2":
    gcc_min: "6"
    gcc_max: "15"
    glibc: "2.28"
    min_driver: "580"
    ptx_driver: "595.45.04"
    compiler: cuda-nvcc
    default_archs: [75, 80, 86, 89, 90, 100, 110, 120]
  "13.3":
    gcc_min: "6"
    gcc_max: "15"
    min_driver: "580"
    ptx_driver: "610.43.02"
    compiler: cuda-nvcc
    default_archs: [75, 80, 86, 89, 90, 100, 110, 120]
  "13.4":
    gcc_min: "6"
    gcc_max: "16"
    min_driver: "580"
    compiler: cuda-nvcc
    default_archs: [75, 80, 86, 89, 90, 100, 110, 120]
  "13.5":
    gcc_min: "6"
    gcc_max: "16"
    min_driver: "580"
    compiler: cuda-nvcc
    default_archs: [75, 80, 86, 89, 90, 100, 110, 120]

architectures:
  - {archs: [35, 37], cuda: "<=11.8"}
  - {archs: [50, 52, 60, 61, 70], cuda: "<=12.9"}
  - {archs: [72], cuda: "<=12.2", jetson: true}
  - {archs: [75, 80, 86], cuda: ">=11.4"}
  - {archs: [87], cuda: ">=11.4", jetson: true, server_toolkit: ">=13.2"}
  - {archs: [89, 90], cuda: ">=11.8"}
  - {archs: [90a], cuda: ">=12.0"}
  - {archs: [100, 100a], cuda: ">=12.8"}
  - {archs: [101, 101a], cuda: ">=12.8,<=12.9", jetson: true}
  - {archs: [101f], cuda: ">=12.9,<=12.9", jetson: true}
  - {archs: [120, 120a], cuda: ">=12.8"}
  - {archs: [100f, 103, 103a, 103f, 120f, 121, 121a, 121f], cuda: ">=12.9"}
  - {archs: [110, 110a, 110f], cuda: ">=13.0", jetson: true}

# What `export requirements` pins beside ONNX Runtime and TensorRT. The CUDA libraries are those that
# NVIDIA's wheel `cuda-toolkit` names. cuDNN 9.10 is the last that serves a V100.
cuda_wheels:
  - cuda: "11"
    source: cuda-toolkit 11.8.0
    pins: [nvidia-cuda-runtime-cu11==11.8.89, nvidia-cuda-nvrtc-cu11==11.8.89,
      nvidia-cublas-cu11==11.11.3.6, nvidia-cufft-cu11==10.9.0.58, nvidia-curand-cu11==10.3.0.86,
      nvidia-cudnn-cu11==8.9.6.50]
  - cuda: "12"
    source: cuda-toolkit 12.9.1
    pins: [nvidia-cuda-runtime-cu12==12.9.79, nvidia-cuda-nvrtc-cu12==12.9.86,
      nvidia-cublas-cu12==12.9.1.4, nvidia-cufft-cu12==11.4.1.4, nvidia-curand-cu12==10.3.10.19,
      nvidia-cudnn-cu12==9.10.2.21]
  - cuda: "13"
    source: cuda-toolkit 13.0.2
    pins: [nvidia-cuda-runtime==13.0.96, nvidia-cuda-nvrtc==13.0.88, nvidia-cublas==13.1.0.3,
      nvidia-cufft==12.0.0.61, nvidia-curand==10.4.0.35, nvidia-cudnn-cu13==9.14.0.64]

# No recipe here packages cuDNN. It is listed so that `bump` reads which one a wheel links, and so
# that --for knows its oldest GPU. The limits are those of NVIDIA's support matrices, second-hand.
libraries:
  cudnn:
    title: cuDNN
    soname: libcudnn
    releases:
      "8.9": {min_arch: 50}
      "9.11": {min_arch: 75, packaged_for_cuda: ">=13"}  # conda-forge's for CUDA 12 ends at 9.10
