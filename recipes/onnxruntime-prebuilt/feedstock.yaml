# yaml-language-server: $schema=../../schemas/feedstock.schema.json
format: 1
origin: prebuilt
axes: [cuda, tensorrt]
build_number: 0
default_release: "1.30.0"

exclude:
  - platform: linux-aarch64
    markers: tensorrt
    kind: no-artifact
    reason: Microsoft's aarch64 wheels have no TensorRT provider.

costs:
  - {disk_gb: 1}
  - {markers: cuda, disk_gb: 6}

# `works` is the soname that the wheel's TensorRT provider links.
releases:
  "1.30.0":
    libraries:
      tensorrt: {works: ">=10,<11"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.30.0-cp311-cp311-manylinux_2_28_aarch64.whl: bac3aee7b40acd805659fd81a2acd6096312d5b0f014c97ddfe75fb4c1644627
          onnxruntime-1.30.0-cp311-cp311-manylinux_2_28_x86_64.whl: fd54b314ea385bcecac69ab431f020ba503e3878dad4ebb645fec5a24b041242
          onnxruntime-1.30.0-cp312-cp312-manylinux_2_28_aarch64.whl: 6c32a000d5139a38ba9349030b0032e3331acb559d596b22738d9d2b343a2b83
          onnxruntime-1.30.0-cp312-cp312-manylinux_2_28_x86_64.whl: fa688e7891a6aa206636fe7372e27ee75fd17713289f6b4fc7b190e0a7de9328
          onnxruntime-1.30.0-cp313-cp313-manylinux_2_28_aarch64.whl: 5327cf6aa15a02bad805fac8bd6882a62571e8b72f6f2938a8f37e6bd1966ce9
          onnxruntime-1.30.0-cp313-cp313-manylinux_2_28_x86_64.whl: 86f940afc801ea9681a4da8af84fbe95e1d9ea7d80903952cc1bfad54faad38f
          onnxruntime-1.30.0-cp314-cp314-manylinux_2_28_aarch64.whl: d2184fddb6798136e7c478244391ca82443f5c757f59f15bb9e5ad2da5e03175
          onnxruntime-1.30.0-cp314-cp314-manylinux_2_28_x86_64.whl: 8b611d24db2954545ce6bd9acd4670183cb368e4642450de7a9ab6474eb374ec
      - project: onnxruntime-gpu
        cuda: ">=13.0,<14"
        files:
          onnxruntime_gpu-1.30.0-cp311-cp311-manylinux_2_28_x86_64.whl: 4fbf0c5d7b5fb99266c2e8a802e3e64af68bdc383e0f3c7349b985f1087eedaa
          onnxruntime_gpu-1.30.0-cp311-cp311-manylinux_2_34_aarch64.whl: 6c70b83afd6bfcc34b4b58d6a41f8c439c96811bbb7fe9fb1d2c2c9dd9c881b5
          onnxruntime_gpu-1.30.0-cp312-cp312-manylinux_2_28_x86_64.whl: 6acc0f4b3d5ac5f2984432faa59dd8fcce6775f8b43a7140afa0f322c7a703b1
          onnxruntime_gpu-1.30.0-cp312-cp312-manylinux_2_34_aarch64.whl: 12af352b24145b3480794fcf327d313a240550e772a07fb182390872c1a642fc
          onnxruntime_gpu-1.30.0-cp313-cp313-manylinux_2_28_x86_64.whl: 9aba23f903f434cc55d851aeb801afee19e287c202f4ab8f59d02f04caa90aed
          onnxruntime_gpu-1.30.0-cp313-cp313-manylinux_2_34_aarch64.whl: 0c68878729527a28202af6c1b7ebc2fc5a687e9f6e02bfb8796e39d1fe775fd7
          onnxruntime_gpu-1.30.0-cp314-cp314-manylinux_2_28_x86_64.whl: 5aacc98f394a13f4891c0a07e60479d8fb0b1ea6f3328b6b38cfc88f9dfb05ea
          onnxruntime_gpu-1.30.0-cp314-cp314-manylinux_2_34_aarch64.whl: 96cb15cff2f0dffaef3ae636560145d41be47bb73e3230113f2e946ca576014b

  "1.26.0":
    libraries:
      tensorrt: {works: ">=10,<11"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.26.0-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 35c7c7b0ac2e02001d28fab6c9fc24e9abc5e6faa35e6e19c63cecf1406ba89f
          onnxruntime-1.26.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 11a8df4dcfe9ad5ff0bd71a7571dbed019fabc7594676c89fe8b86ea029c246f
          onnxruntime-1.26.0-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 91f2bb870a4b9224eba0a6728c1fa7a9e552b8e59e1083c51fbbc3d013f2b5c0
          onnxruntime-1.26.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 9b6dd70599005bd1bf29779f04a91978b92b5e719c11a20068a8f8e535f725b6
          onnxruntime-1.26.0-cp313-cp313-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: bdbed8cf3b672b66acb032f33a253bc27f42bce6ece48ae3fab4fa483a5e96e0
          onnxruntime-1.26.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: c07af6fc6d5557835f2b6ee7a96d8b3235d0c57a8e230efdedaee106a8a3cbc6
          onnxruntime-1.26.0-cp314-cp314-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: e90c00732c4553618103149d93f688e8c3063017938f8983e21a71d9f3b6d22e
          onnxruntime-1.26.0-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 01498e80ba8988428d08c2d51b1338f89e3de2a93e6ffe555f79c68f26a5c06b
      - project: onnxruntime-gpu
        cuda: ">=12.8,<13"
        files:
          onnxruntime_gpu-1.26.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 4fa231294c2643911d2a7d16469c4808b0bdcdc4b5f4063d3a53744ce25b683a
          onnxruntime_gpu-1.26.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 3c01119ed4d9449d60367fa8ccffcd02bd3fe736754284e4b198d131f54edad6
          onnxruntime_gpu-1.26.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: cfda2fad535595bfc3e570eb588092717711dcb2957656d814695e0c9ceb1508
          onnxruntime_gpu-1.26.0-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 9e6e4fb1ec9ae1cf456534d9115f106ab2a1ae96fa513b4ed0f4795302b4a2c6

  "1.16.3":
    libraries:
      tensorrt: {works: ">=8.5,<9"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.16.3-cp310-cp310-manylinux_2_17_aarch64.manylinux2014_aarch64.whl: 5f91f5497fe3df4ceee2f9e66c6148d9bfeb320cd6a71df361c66c5b8bac985a
          onnxruntime-1.16.3-cp310-cp310-manylinux_2_17_x86_64.manylinux2014_x86_64.whl: ef2b1fc269cabd27f129fb9058917d6fdc89b188c49ed8700f300b945c81f889
          onnxruntime-1.16.3-cp311-cp311-manylinux_2_17_aarch64.manylinux2014_aarch64.whl: 00cccc37a5195c8fca5011b9690b349db435986bd508eb44c9fce432da9228a4
          onnxruntime-1.16.3-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.whl: 3e253e572021563226a86f1c024f8f70cdae28f2fb1cc8c3a9221e8b1ce37db5
      - project: onnxruntime-gpu
        cuda: "11.8"
        files:
          onnxruntime_gpu-1.16.3-cp310-cp310-manylinux_2_17_x86_64.manylinux2014_x86_64.whl: c14bc735ad2b2286be9eadeea09bc190df38e8bce17e37b601761019cc7cc24f
          onnxruntime_gpu-1.16.3-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.whl: 5703454521a9c080ff3ac79b5d266e959cc735d442a1d8796763c7f92d6069dc

# The promises of recipes/onnxruntime bind these packages too.
promises:
  waivers:
    - check: executable stack
      release: "1.16"
      files: "onnxruntime_pybind11_state*.so"
      reason: Microsoft's binary asks for it, so it does not load with glibc 2.41 or later.
