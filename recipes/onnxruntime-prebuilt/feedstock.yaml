# yaml-language-server: $schema=../../schemas/feedstock.schema.json
format: 1
origin: prebuilt
axes: [cuda, tensorrt]
build_number: 1
default_release: "1.32.0"

exclude:
  - platform: linux-aarch64
    markers: tensorrt
    kind: no-artifact
    reason: Microsoft's aarch64 wheels have no TensorRT provider.

costs:
  - {disk_gb: 1}
  - {markers: cuda, disk_gb: 6}

# The last patch of each minor release that has a GPU wheel, and the releases that are also built
# from source. `bump` reads these from the wheels:
#   works     the soname that they link
#   cuda      from the version that they were built with to the end of its major version
#   kernels   the GPU code in the CUDA provider
# `tested` starts at the TensorRT whose version number the provider passes to libnvinfer. It is left
# out for 1.16.3, which was built with 8.6 and runs with 8.5.3. Before 1.21 a wheel does not record
# its CUDA version, so that is the one which its PTX is of.
releases:
  "1.32.0":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.14"}
    note: Microsoft's telemetry is off in this package. ORT_DISABLE_TELEMETRY=0 turns it on.
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.32.0-cp311-cp311-manylinux_2_28_aarch64.whl: 2303372a85299b6757b0e11e1cbf13e410ddf7e10c37f4b37e99d1c90e7daf7c
          onnxruntime-1.32.0-cp311-cp311-manylinux_2_28_x86_64.whl: 5a34fc4dfeb5a7b4a74c95dcba1e773d722abda720b474edf1b0c419dc6d163d
          onnxruntime-1.32.0-cp312-cp312-manylinux_2_28_aarch64.whl: e36c187006e7a7c8b8d6d57f1a209dd63f52430dca6c282b177718ad6b841054
          onnxruntime-1.32.0-cp312-cp312-manylinux_2_28_x86_64.whl: 99e1074c4b2197accd5073052a465361be17b89c093b8ffb6e6bd8f986c52df8
          onnxruntime-1.32.0-cp313-cp313-manylinux_2_28_aarch64.whl: 54d02baff2df38777b4c3cc7af326406fe8b8a48f54720f4c446d2d327920a79
          onnxruntime-1.32.0-cp313-cp313-manylinux_2_28_x86_64.whl: 02ea12a28c069ea8510093d95a7f6ff8126bfd9fc5c0d3381c03b80fb2b424ba
          onnxruntime-1.32.0-cp314-cp314-manylinux_2_28_aarch64.whl: 4135431395c1f37de0811f452c20a8b774f51812fda6c49611ed9899bbdbeeb4
          onnxruntime-1.32.0-cp314-cp314-manylinux_2_28_x86_64.whl: 48b878f9551d465aa79ee94ecaf49a1f6b5d27f2975efa775ded374db14d0af1
      - project: onnxruntime-gpu
        cuda: ">=13.0,<14"
        bytes: 311909892
        kernels:
          linux-64: {machine_code: [75, 80, 86, 89, 90a, 120a]}
          linux-aarch64: {machine_code: [87, 89, 90a, 100f, 110a, 120f]}
        files:
          onnxruntime_gpu-1.32.0-cp311-cp311-manylinux_2_28_x86_64.whl: 04d62a0c3df806ece84aa0021b5a5fa7f0ec4a677e96703fb6d7b64c49f12580
          onnxruntime_gpu-1.32.0-cp311-cp311-manylinux_2_34_aarch64.whl: 959ad743219892960dda2feb99429472d7e3c9e90ea0a32a4accdc3366ed029a
          onnxruntime_gpu-1.32.0-cp312-cp312-manylinux_2_28_x86_64.whl: 09637f3e38a1addc308dec5ef825a36eeb786e9615f45ec76aa29909df5cdd36
          onnxruntime_gpu-1.32.0-cp312-cp312-manylinux_2_34_aarch64.whl: 44c135429a1a24a5b7fa417dc0164164c34aadc1c6c03273a5b918a1339530f2
          onnxruntime_gpu-1.32.0-cp313-cp313-manylinux_2_28_x86_64.whl: d3cec70e7a7dcfb085e0e6458210211541a33ffbf89c6a6e4e3d6adf7262cd6d
          onnxruntime_gpu-1.32.0-cp313-cp313-manylinux_2_34_aarch64.whl: 6bfbb108c82889298cb1fa64a680ac773a52cb5426b16bf2e4a3cff846607a47
          onnxruntime_gpu-1.32.0-cp314-cp314-manylinux_2_28_x86_64.whl: 98a4ec16dd3c39cff09f1fcbc11fe7cd8074d9953ee6ca3827d5c2847c2a92db
          onnxruntime_gpu-1.32.0-cp314-cp314-manylinux_2_34_aarch64.whl: 0f1cf2ec565062f8b9713f0ef4ff5516cc32fc719c48d7fa7819235bf4996cd5

  "1.31.1":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.14"}
    note: Microsoft's telemetry is off in this package. ORT_DISABLE_TELEMETRY=0 turns it on.
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.31.1-cp311-cp311-manylinux_2_28_aarch64.whl: da05378364c44d4407e463982d2bf8d5e4cfea873283757e48beeb41df97b7f3
          onnxruntime-1.31.1-cp311-cp311-manylinux_2_28_x86_64.whl: 5752bd508126ae7c49894d3b9d2e83f0c3d487319246d04c444b393308d7ad7f
          onnxruntime-1.31.1-cp312-cp312-manylinux_2_28_aarch64.whl: 0b9a492176886992e0e875f06bc0367e333f5fff11711a2d642e18b02f3009cc
          onnxruntime-1.31.1-cp312-cp312-manylinux_2_28_x86_64.whl: 1f3dea47f2f0e5117c2404cea7d21fd253ae7836a3bf167a501cdfbb2600d536
          onnxruntime-1.31.1-cp313-cp313-manylinux_2_28_aarch64.whl: dcaedc50333876f3829ab966b242147f0e548229e29c36fe44622ecf748c25ee
          onnxruntime-1.31.1-cp313-cp313-manylinux_2_28_x86_64.whl: 74a6a52994616c4d18b33db1e13c226333a70a6ba07480a5cab9c2a50dff1430
          onnxruntime-1.31.1-cp314-cp314-manylinux_2_28_aarch64.whl: c878686b75cade1ed59131aa018ab004b1e64368b0d54041912450b9642cf04f
          onnxruntime-1.31.1-cp314-cp314-manylinux_2_28_x86_64.whl: c20d7f15d84427db070b163f78c2c7146cc93edd6113fa7327671259a24184fe
      - project: onnxruntime-gpu
        cuda: ">=13.0,<14"
        bytes: 255560985
        kernels:
          linux-64: {machine_code: [75, 80, 86, 89, 90a, 120a]}
          linux-aarch64: {machine_code: [89, 90a, 120a, 121a]}
        files:
          onnxruntime_gpu-1.31.1-cp311-cp311-manylinux_2_28_x86_64.whl: e26c475fe361b2015f45b4b824bd13f0bb20204e59b62814e6f0acd5f3d491a6
          onnxruntime_gpu-1.31.1-cp311-cp311-manylinux_2_34_aarch64.whl: dc878916611b8a816000ffedacc5f5988f77bb93bf9655ad20144ee3acb08e55
          onnxruntime_gpu-1.31.1-cp312-cp312-manylinux_2_28_x86_64.whl: 05d548956197b9d01f59b625de740e0d6be3593f874e241a12dc0362650ecdf7
          onnxruntime_gpu-1.31.1-cp312-cp312-manylinux_2_34_aarch64.whl: a0f1725c5a6d1ef82d63498b5ebc25e2c90c9560e91dc76db9be4a49162d4d33
          onnxruntime_gpu-1.31.1-cp313-cp313-manylinux_2_28_x86_64.whl: f659529e07c21ec6b6179fd1bfaf82ffb7c3dc9c0916e18f6f313f9a690891be
          onnxruntime_gpu-1.31.1-cp313-cp313-manylinux_2_34_aarch64.whl: ca5e4446e271e57e325d7fd41c90707c19c9f9615d1f8499837ee856f5705ad9
          onnxruntime_gpu-1.31.1-cp314-cp314-manylinux_2_28_x86_64.whl: 52a9ec263f331678e8fcb4f71a6fa44e5f901f0aac0b61fbe5a61517f2b4cc7d
          onnxruntime_gpu-1.31.1-cp314-cp314-manylinux_2_34_aarch64.whl: 7cf960bcfa6b27b96ee39c87fa859275991cc6dbb7af379cd5449fcd0970010c

  "1.31.0":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.14"}
    note: Microsoft's telemetry is off in this package. ORT_DISABLE_TELEMETRY=0 turns it on.
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.31.0-cp311-cp311-manylinux_2_28_aarch64.whl: 37c7dfe398550afdf9670a29315dbb88e49d8afc473ffaf1f410376efbb9c80a
          onnxruntime-1.31.0-cp311-cp311-manylinux_2_28_x86_64.whl: d4092b78fc5bab77ce6522393098cdb2535423045ecdcff15cc0d022162d6b66
          onnxruntime-1.31.0-cp312-cp312-manylinux_2_28_aarch64.whl: 35758d7606d578ec5b9d65f6e8a1f488013194c3f6097038a3223cb26d35ef9a
          onnxruntime-1.31.0-cp312-cp312-manylinux_2_28_x86_64.whl: 5e129d6c56abd53e659cb70f00a108d6824086470ff99c2e47a82e5786563db3
          onnxruntime-1.31.0-cp313-cp313-manylinux_2_28_aarch64.whl: ad663106f6eeff3d454f24a786450459d07f30e74863851104fc1b8b3f368127
          onnxruntime-1.31.0-cp313-cp313-manylinux_2_28_x86_64.whl: 37fd78cee5160c7a43a1730ccb3682ffd880af9c9e80385d625c0c2f8b125809
          onnxruntime-1.31.0-cp314-cp314-manylinux_2_28_aarch64.whl: 984c0a2c1ad6a41fbc101dc3949abe4a72254892d01a5e70d9b792711e0bfa54
          onnxruntime-1.31.0-cp314-cp314-manylinux_2_28_x86_64.whl: e4efa4a1a0bb0b5173c6a3292c181d518b8323f9d56e978635d0c09d38c94d1a
      - project: onnxruntime-gpu
        cuda: ">=13.0,<14"
        bytes: 255558422
        kernels:
          linux-64: {machine_code: [75, 80, 86, 89, 90a, 120a]}
          linux-aarch64: {machine_code: [89, 90a, 120a, 121a]}
        files:
          onnxruntime_gpu-1.31.0-cp311-cp311-manylinux_2_28_x86_64.whl: f9a79e13492ce69cf58d7b97a7639bf407c8a4db291d9f6125131eac1d5758b9
          onnxruntime_gpu-1.31.0-cp311-cp311-manylinux_2_34_aarch64.whl: b4f9d7e954495bb2255ad95f646afbf9369bc78c27aea5a126c99d40ebbab1a5
          onnxruntime_gpu-1.31.0-cp312-cp312-manylinux_2_28_x86_64.whl: b52998a075de27ff30e46a125001822541fa5b03f5d31398ab0e50789d80c51c
          onnxruntime_gpu-1.31.0-cp312-cp312-manylinux_2_34_aarch64.whl: f2bf79ef829f3a17cc038f1a4c5abfeb686e1d3349def8d50323503854ffa515
          onnxruntime_gpu-1.31.0-cp313-cp313-manylinux_2_28_x86_64.whl: 981c696291b8b3bfdc39b9c2e0fc1439bbf636f6733fadba27606b9b8675800d
          onnxruntime_gpu-1.31.0-cp313-cp313-manylinux_2_34_aarch64.whl: a4a81b554c26e86dcdd13259cb94ee9bb54034f6aa2ffc16f3038379a35650cc
          onnxruntime_gpu-1.31.0-cp314-cp314-manylinux_2_28_x86_64.whl: 96bc2592727aa119a664b75cca9e842d67a98ab6e6b51b41404adbc40bf7cca6
          onnxruntime_gpu-1.31.0-cp314-cp314-manylinux_2_34_aarch64.whl: 085b6403f6ad690027320eab22d9c18362d32d132e4bb42a3a114cbb2d7c01db

  "1.30.0":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.14"}
    note: Microsoft's telemetry is off in this package. ORT_DISABLE_TELEMETRY=0 turns it on.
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
        bytes: 246658419
        kernels:
          linux-64: {machine_code: [75, 80, 86, 89, 90a, 120a]}
          linux-aarch64: {machine_code: [89, 90a, 120a, 121a]}
        files:
          onnxruntime_gpu-1.30.0-cp311-cp311-manylinux_2_28_x86_64.whl: 4fbf0c5d7b5fb99266c2e8a802e3e64af68bdc383e0f3c7349b985f1087eedaa
          onnxruntime_gpu-1.30.0-cp311-cp311-manylinux_2_34_aarch64.whl: 6c70b83afd6bfcc34b4b58d6a41f8c439c96811bbb7fe9fb1d2c2c9dd9c881b5
          onnxruntime_gpu-1.30.0-cp312-cp312-manylinux_2_28_x86_64.whl: 6acc0f4b3d5ac5f2984432faa59dd8fcce6775f8b43a7140afa0f322c7a703b1
          onnxruntime_gpu-1.30.0-cp312-cp312-manylinux_2_34_aarch64.whl: 12af352b24145b3480794fcf327d313a240550e772a07fb182390872c1a642fc
          onnxruntime_gpu-1.30.0-cp313-cp313-manylinux_2_28_x86_64.whl: 9aba23f903f434cc55d851aeb801afee19e287c202f4ab8f59d02f04caa90aed
          onnxruntime_gpu-1.30.0-cp313-cp313-manylinux_2_34_aarch64.whl: 0c68878729527a28202af6c1b7ebc2fc5a687e9f6e02bfb8796e39d1fe775fd7
          onnxruntime_gpu-1.30.0-cp314-cp314-manylinux_2_28_x86_64.whl: 5aacc98f394a13f4891c0a07e60479d8fb0b1ea6f3328b6b38cfc88f9dfb05ea
          onnxruntime_gpu-1.30.0-cp314-cp314-manylinux_2_34_aarch64.whl: 96cb15cff2f0dffaef3ae636560145d41be47bb73e3230113f2e946ca576014b

  "1.29.0":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.14"}
    note: Microsoft's telemetry is off in this package. ORT_DISABLE_TELEMETRY=0 turns it on.
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.29.0-cp311-cp311-manylinux_2_28_aarch64.whl: 16925ef8497e2c07e4b5ae15b504079b3ab3f65e22c58efd10dde0f3caea969a
          onnxruntime-1.29.0-cp311-cp311-manylinux_2_28_x86_64.whl: 85f8e8406c52658735fe5c7fbfd3ebaa1ed340768324f6252e4274e374580a23
          onnxruntime-1.29.0-cp312-cp312-manylinux_2_28_aarch64.whl: d2fb19e848f7c33ed8d3182b52504aaa11c5e8da438bbb47296f85b133cbcf6b
          onnxruntime-1.29.0-cp312-cp312-manylinux_2_28_x86_64.whl: 2b80d8c7ec2cc7438e4da3760b88c24568cba72c9ace96d668800a6c79419acb
          onnxruntime-1.29.0-cp313-cp313-manylinux_2_28_aarch64.whl: d67673c5367727860922c5262d724472f1b5539fb7ccf4c81a638f9b71719803
          onnxruntime-1.29.0-cp313-cp313-manylinux_2_28_x86_64.whl: e2128f31f449e922c62dbe5d8b6b7b079f0bcaf2d56a102fa203cb6e5bb5ab19
          onnxruntime-1.29.0-cp314-cp314-manylinux_2_28_aarch64.whl: 939e5d65f332e6d399774b2bd0d3559fd8fa629c1e77833db29d968d2384f23d
          onnxruntime-1.29.0-cp314-cp314-manylinux_2_28_x86_64.whl: 6c0c37b92f67ed68dd36221ce0403e1d9bd4f7efce724439978a2597848530e5
      - project: onnxruntime-gpu
        cuda: ">=13.0,<14"
        bytes: 202176559
        kernels:
          linux-64: {machine_code: [75, 80, 86, 89, 90a, 120a]}
          linux-aarch64: {machine_code: [89, 90a, 120a, 121a]}
        files:
          onnxruntime_gpu-1.29.0-cp311-cp311-manylinux_2_28_x86_64.whl: de3caf93887ba4ad51c7d3cab04c7b464f9dd93c51047be5bfb413fd4a191e6a
          onnxruntime_gpu-1.29.0-cp311-cp311-manylinux_2_34_aarch64.whl: 6f5344dce3d6d41248d5135e159f5addb49114198ea4630c258855cb532a6688
          onnxruntime_gpu-1.29.0-cp312-cp312-manylinux_2_28_x86_64.whl: 8ccd052ca4de21b2a335f3503a283126163b6fab9dba29d1d9cbf3fa55c51d28
          onnxruntime_gpu-1.29.0-cp312-cp312-manylinux_2_34_aarch64.whl: 545d2966dd11208bbc98e67be4d92e54ecd793acc45c0532cc7bfd36f50692fa
          onnxruntime_gpu-1.29.0-cp313-cp313-manylinux_2_28_x86_64.whl: 264f14cac514238bd548b5960b487383768c05967dc1291ccf46e7a9e7699af5
          onnxruntime_gpu-1.29.0-cp313-cp313-manylinux_2_34_aarch64.whl: 38f5ed87714af536f38d6ee81329d4a3899bf40d2fce9cf39dd6be74855b4832
          onnxruntime_gpu-1.29.0-cp314-cp314-manylinux_2_28_x86_64.whl: 5c50d24541bf61e668dfe0a7a3a62de98def81959c832cc2d376814b661cb006
          onnxruntime_gpu-1.29.0-cp314-cp314-manylinux_2_34_aarch64.whl: 17d6ec021b06e9b3f622c69083ad48d725f95c319d2625280eacf092490e21f6

  "1.28.0":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.14"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.28.0-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 8d66f9ceb29909c70839e4e4fb3435c7b490050d8f162bd5f3aba4ca01ee517f
          onnxruntime-1.28.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: a166b78ee04f3a37fa1ef82034b6a3ce96d9684e582d4d30b296de83e9998bb5
          onnxruntime-1.28.0-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 4e81a23df16e7acb9d51b06d30cc098e49315ef9180f97bc2221d167b4b04d9c
          onnxruntime-1.28.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 0a83bdb70d143cede762b677789bf2a7acca54b3fb82565601d5c30695aa933c
          onnxruntime-1.28.0-cp313-cp313-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: f649dd6f6452d12a8059888aa489fe519e062e18793dac72b9efa0f9fdb64135
          onnxruntime-1.28.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 54fa221d669282bd8f582708ce4c96010a7e9fb0661f9006b37fe2fedafb73fe
          onnxruntime-1.28.0-cp314-cp314-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: bc2565e487b4896fb988d6383577d875d958e071fc5f6c3550bd5d02ae98264b
          onnxruntime-1.28.0-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 6afdc83f1317c136e92fc29f5ee9f058de59d87c0b22cee3fdbfbaa0ccc2098a
      - project: onnxruntime-gpu
        cuda: ">=13.0,<14"
        bytes: 249753828
        kernels:
          linux-64: {machine_code: [75, 80, 86, 89, 90a, 100a, 120a], ptx: [120]}
        files:
          onnxruntime_gpu-1.28.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 774d4c307317f7a0fefc33930820b7ac2a62be2c595e6a1e63e318555f7176b8
          onnxruntime_gpu-1.28.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 3b3a63cecd239d72432cd44569d047de8f4d69e471cd5f60f7ac7fc8769be5ec
          onnxruntime_gpu-1.28.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 27011ca9f5f88ba09dfb3d1d83b877d61cabb9069d796136d69d83fe1018e6a4
          onnxruntime_gpu-1.28.0-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 3ad3f1660488390def834fab93a70d76a5bec6b10df75e92eee38426fef57e81

  "1.27.0":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.14"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.27.0-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 2eb083321af8a236a84c7c140a7f4cecbfa2a987a18c07c78db471c20cd390ef
          onnxruntime-1.27.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: e4f7b0e90d2d212e2c2deaa6c8291616183ab815d3ec558ea12d3ac8b26d36f4
          onnxruntime-1.27.0-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: c6fddce0539a4898c7bef35b052ffd37935b2190e35488eab99ce91887743ea1
          onnxruntime-1.27.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 7c65a7438632d55dfbc8a02ee60bd6cf7dd9d1ba05a43d4b851452f32338e194
          onnxruntime-1.27.0-cp313-cp313-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 48b3d87eb560ff6a772240506f3c78d6d27c63cafedd5c775672e1194f968cfd
          onnxruntime-1.27.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 6872443f236a554921cda6f318c900e2d0c226792cf3534d00e5057c6926e5d2
          onnxruntime-1.27.0-cp314-cp314-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 5b51c014cf1a4fcd93c29a97eac8071fa27710dae05a4d0380bb60a66d60a62c
          onnxruntime-1.27.0-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 445fb702ea5241ba813a3ce2febe2e9408a64f6ad2eb610924322c536165f7cd
      - project: onnxruntime-gpu
        cuda: ">=13.0,<14"
        bytes: 220287841
        kernels:
          linux-64: {machine_code: [75, 80, 86, 89, 90a, 100a, 120a], ptx: [120]}
        files:
          onnxruntime_gpu-1.27.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 404fb845dc06a04a28df5a2c6d5967bcf3f534e7df0b98507ff81686a1b49594
          onnxruntime_gpu-1.27.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: b2b8d6afabf3c23c2c698639a16388816dc7298f388a9ddddf504b283990ea01
          onnxruntime_gpu-1.27.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 7e6eb554d35706ee154b583dd32e4167a93aa55d3670f59754f43860fd649b92
          onnxruntime_gpu-1.27.0-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 209caede76604509fb7451178f56daa5292a933478864aaff87c6c29d1257593

  "1.26.0":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.14"}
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
        bytes: 276956564
        kernels:
          linux-64: {machine_code: [60, 70, 75, 80, 86, 90a], ptx: [90]}
        files:
          onnxruntime_gpu-1.26.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 4fa231294c2643911d2a7d16469c4808b0bdcdc4b5f4063d3a53744ce25b683a
          onnxruntime_gpu-1.26.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 3c01119ed4d9449d60367fa8ccffcd02bd3fe736754284e4b198d131f54edad6
          onnxruntime_gpu-1.26.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: cfda2fad535595bfc3e570eb588092717711dcb2957656d814695e0c9ceb1508
          onnxruntime_gpu-1.26.0-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 9e6e4fb1ec9ae1cf456534d9115f106ab2a1ae96fa513b4ed0f4795302b4a2c6

  "1.25.1":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.14"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.25.1-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: fa7d4daa78a18b8f3b410e31e82dab8580363c85cac644179a853f2748618e89
          onnxruntime-1.25.1-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 79162f873cdfa38cfc8d53d59a8dc7a71a14074df3d565b2f8ce24289545ddc0
          onnxruntime-1.25.1-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: a5f41779f044d1ff75593df5c10a4d311bc82563687796d5218e2685b8f9da25
          onnxruntime-1.25.1-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 905409e9eb2ef87f8226e073f56e71faf731c3e480ebd34952cf953730e4a4ff
          onnxruntime-1.25.1-cp313-cp313-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 311d29b943e46a55ca72ca1ea48d7815c993122bfc359f68215fddeb9583fff4
          onnxruntime-1.25.1-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 98016a038b31160db23208706139fa3b99cd60bc1c5ffdade77aafd6a37a92ad
          onnxruntime-1.25.1-cp314-cp314-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 9ae85395f41b291ae3e61780ec5092640181d369ef6c268aa8141c478b509e69
          onnxruntime-1.25.1-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 828e1b12710fbedb6dfab5e7bae6f11563617cddf3c2e7e8d84c64de566a4a3a
      - project: onnxruntime-gpu
        cuda: ">=12.8,<13"
        bytes: 271246304
        kernels:
          linux-64: {machine_code: [60, 70, 75, 80, 86, 90a], ptx: [90]}
        files:
          onnxruntime_gpu-1.25.1-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: fcdd93f7a74659e08137b5d9c705390e57b37ac86e6956ec0d7ccd81001afe0c
          onnxruntime_gpu-1.25.1-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 264b65ed81c1a32c2e410423ef3e4ba3ebb603c099d5a374c8780fbeb3496239
          onnxruntime_gpu-1.25.1-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 098a0f1eb7b6b5e0ae1befcb996cddfd67cbe5a0aad2356da162cc3f8213e870
          onnxruntime_gpu-1.25.1-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: b67c4f61d2ff62683271a2e52ce37e94f1e26ead24492e62ed68fb28aa29882a

  "1.24.4":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.14"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.24.4-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 046ff290045a387676941a02a8ae5c3ebec6b4f551ae228711968c4a69d8f6b7
          onnxruntime-1.24.4-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: e54ad52e61d2d4618dcff8fa1480ac66b24ee2eab73331322db1049f11ccf330
          onnxruntime-1.24.4-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 1a5c5a544b22f90859c88617ecb30e161ee3349fcc73878854f43d77f00558b5
          onnxruntime-1.24.4-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 0d640eb9f3782689b55cfa715094474cd5662f2f137be6a6f847a594b6e9705c
          onnxruntime-1.24.4-cp313-cp313-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: dc4aaed1e5e1aaacf2343c838a30a7c3ade78f13eeb16817411f929d04040a13
          onnxruntime-1.24.4-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: e30c972bc02e072911aabb6891453ec73795386c0af2b761b65444b8a4c4745f
          onnxruntime-1.24.4-cp314-cp314-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: e2b7969e72d8cb53ffc88ab6d49dd5e75c1c663bda7be7eb0ece192f127343d1
          onnxruntime-1.24.4-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 14ed1f197fab812b695a5eaddb536c635e58a2fbbe50a517c78f082cc6ce9177
      - project: onnxruntime-gpu
        cuda: ">=12.8,<13"
        bytes: 252761835
        kernels:
          linux-64: {machine_code: [60, 70, 75, 80, 86, 90a], ptx: [90]}
        files:
          onnxruntime_gpu-1.24.4-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: c2a698659271c28220b3f56fe9b63f70eae3b3c36afa544201bf750b929a36dc
          onnxruntime_gpu-1.24.4-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: eb0e38f0c1ef3b76ae0081c8e51eed20dd8925aa916f0fc6f9b8b17d05610e99
          onnxruntime_gpu-1.24.4-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: bbdaa73f9055fb2a177425edbed651a1843a6239f9d5430e284f4e5f65440a33
          onnxruntime_gpu-1.24.4-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: af9dd7ef92d94c75e5523cf070e180f3d8cdbb2fc007dcea97ba71b03e3b96d6

  "1.23.2":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.9"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.23.2-cp310-cp310-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 8f7d1fe034090a1e371b7f3ca9d3ccae2fabae8c1d8844fb7371d1ea38e8e8d2
          onnxruntime-1.23.2-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 4ca88747e708e5c67337b0f65eed4b7d0dd70d22ac332038c9fc4635760018f7
          onnxruntime-1.23.2-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: bbfd2fca76c855317568c1b36a885ddea2272c13cb0e395002c402f2360429a6
          onnxruntime-1.23.2-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: da44b99206e77734c5819aa2142c69e64f3b46edc3bd314f6a45a932defc0b3e
          onnxruntime-1.23.2-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 76ff670550dc23e58ea9bc53b5149b99a44e63b34b524f7b8547469aaa0dcb8c
          onnxruntime-1.23.2-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 0f9b4ae77f8e3c9bee50c27bc1beede83f786fe1d52e99ac85aa8d65a01e9b77
          onnxruntime-1.23.2-cp313-cp313-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 45d127d6e1e9b99d1ebeae9bcd8f98617a812f53f46699eafeb976275744826b
          onnxruntime-1.23.2-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 8bace4e0d46480fbeeb7bbe1ffe1f080e6663a42d1086ff95c1551f2d39e7872
      - project: onnxruntime-gpu
        cuda: ">=12.2,<13"
        bytes: 300525411
        kernels:
          linux-64: {machine_code: [60, 70, 75, 80, 86, 90a], ptx: [90]}
        files:
          onnxruntime_gpu-1.23.2-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 18de50c6c8eea50acc405ea13d299aec593e46478d7a22cd32cdbbdf7c42899d
          onnxruntime_gpu-1.23.2-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: d76d1ac7a479ecc3ac54482eea4ba3b10d68e888a0f8b5f420f0bdf82c5eec59
          onnxruntime_gpu-1.23.2-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 4f2d1f720685d729b5258ec1b36dee1de381b8898189908c98cbeecdb2f2b5c2
          onnxruntime_gpu-1.23.2-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 1e8f75af5da07329d0c3a5006087f4051d8abd133b4be7c9bae8cdab7bea4c26

  "1.22.0":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.9"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.22.0-cp310-cp310-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 468c9502a12f6f49ec335c2febd22fdceecc1e4cc96dfc27e419ba237dff5aff
          onnxruntime-1.22.0-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 681fe356d853630a898ee05f01ddb95728c9a168c9460e8361d0a240c9b7cb97
          onnxruntime-1.22.0-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: fef17d665a917866d1f68f09edc98223b9a27e6cb167dec69da4c66484ad12fd
          onnxruntime-1.22.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: b978aa63a9a22095479c38371a9b359d4c15173cbb164eaad5f2cd27d666aa65
          onnxruntime-1.22.0-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: c8601128eaef79b636152aea76ae6981b7c9fc81a618f584c15d78d42b310f1c
          onnxruntime-1.22.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 6964a975731afc19dc3418fad8d4e08c48920144ff590149429a5ebe0d15fb3c
          onnxruntime-1.22.0-cp313-cp313-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 6a6bbed10bc5e770c04d422893d3045b81acbbadc9fb759a2cd1ca00993da919
          onnxruntime-1.22.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 9fe45ee3e756300fccfd8d61b91129a121d3d80e9d38e01f03ff1295badc32b8
      - project: onnxruntime-gpu
        cuda: ">=12.2,<13"
        bytes: 283205327
        kernels:
          linux-64: {machine_code: [60, 70, 75, 80, 86, 90], ptx: [90]}
        files:
          onnxruntime_gpu-1.22.0-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 965da7d33a54917e8e5176f292cc22640819f328370f4fb86087908745b03708
          onnxruntime_gpu-1.22.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: d30c1512f22b1f01bacb4f177d49cbefd23e0f4bef56066f1282992d133e6ff8
          onnxruntime_gpu-1.22.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 86b064c8f6cbe6da03f51f46351237d985f8fd5eb907d3f9997ea91881131a13
          onnxruntime_gpu-1.22.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: c3e635792931c5edf48a6a44b8daf4f74a9458e2d60245d24d91e29b6c1c7aa5

  "1.21.1":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.8"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.21.1-cp310-cp310-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 3a402f9bda0b1cc791d9cf31d23c471e8189a55369b49ef2b9d0854eb11d22c4
          onnxruntime-1.21.1-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 15656a2d0126f4f66295381e39c8812a6d845ccb1bb1f7bf6dd0a46d7d602e7f
          onnxruntime-1.21.1-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 4b6a29a1767b92d543091349f5397a1c7619eaca746cd1bc47f8b4ec5a9f1a6c
          onnxruntime-1.21.1-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 982dcc04a6688e1af9e3da1d4ef2bdeb11417cf3f8dde81f8f721043c1919a4f
          onnxruntime-1.21.1-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 79dfb1f47386c4edd115b21015354b2f05f5566c40c98606251f15a64add3cbe
          onnxruntime-1.21.1-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 2742935d6610fe0f58e1995018d9db7e8239d0201d9ebbdb7964a61386b5390a
          onnxruntime-1.21.1-cp313-cp313-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 1bc100fd1f4f95258e7d0f7068ec69dec2a47cc693f745eec9cf4561ee8d952a
          onnxruntime-1.21.1-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 0fea0d2b98eecf4bebe01f7ce9a265a5d72b3050e9098063bfe65fa2b0633a8e
      - project: onnxruntime-gpu
        cuda: ">=12.2,<13"
        bytes: 280811830
        kernels:
          linux-64: {machine_code: [60, 70, 75, 80, 86, 90], ptx: [90]}
        files:
          onnxruntime_gpu-1.21.1-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 838337c704a95250dba92c2d6062e976bb9546d79d7665322964ed8891726bc9
          onnxruntime_gpu-1.21.1-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: f210e613293bf939cf62b4ffa149cc4ccc5622430044e72201a058b261799eed
          onnxruntime_gpu-1.21.1-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 968123d2668add079548980999edfd35fb6317cad9c35c0798fc0665591003f0
          onnxruntime_gpu-1.21.1-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 1405e953da84e5a9463c467d86c3fd46a50f4dc767c87c3682d9fabf0a0e2251

  "1.21.0":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.8"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.21.0-cp310-cp310-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 635d4ab13ae0f150dd4c6ff8206fd58f1c6600636ecc796f6f0c42e4c918585b
          onnxruntime-1.21.0-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 7d06bfa0dd5512bd164f25a2bf594b2e7c9eabda6fc064b684924f3e81bdab1b
          onnxruntime-1.21.0-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 7f9156cf6f8ee133d07a751e6518cf6f84ed37fbf8243156bd4a2c4ee6e073c8
          onnxruntime-1.21.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 8a5d09815a9e209fa0cb20c2985b34ab4daeba7aea94d0f96b8751eb10403201
          onnxruntime-1.21.0-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 37b7445c920a96271a8dfa16855e258dc5599235b41c7bbde0d262d55bcc105f
          onnxruntime-1.21.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 9a04aafb802c1e5573ba4552f8babcb5021b041eb4cfa802c9b7644ca3510eca
          onnxruntime-1.21.0-cp313-cp313-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 94dff3a61538f3b7b0ea9a06bc99e1410e90509c76e3a746f039e417802a12ae
          onnxruntime-1.21.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: c1e704b0eda5f2bbbe84182437315eaec89a450b08854b5a7762c85d04a28a0a
      - project: onnxruntime-gpu
        cuda: ">=12.2,<13"
        bytes: 280811432
        kernels:
          linux-64: {machine_code: [60, 70, 75, 80, 86, 90], ptx: [90]}
        files:
          onnxruntime_gpu-1.21.0-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: bb9428bf56d822db9d423ab88ff0a439aa9192db711b45160650745cb7bc9bbd
          onnxruntime_gpu-1.21.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: e90a43d9d5449057fcc01298cec03b56b4a3effdc3c24dcaba3ba130527891e4
          onnxruntime_gpu-1.21.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 3008c9bcd89060db5e9a9985eb940e456c41bb36493ac171c794b587ea4585ed
          onnxruntime_gpu-1.21.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 379f473c767e3cbaa1ee8563de29060cbf813ffc79967e932c2ae5780394bbb7

  "1.20.2":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.4"}
    wheels:
      - project: onnxruntime-gpu
        cuda: ">=12.2,<13"
        bytes: 291522233
        kernels:
          linux-64: {machine_code: [52, 60, 61, 70, 75, 80], ptx: [52, 60, 61, 70, 75, 80]}
        files:
          onnxruntime_gpu-1.20.2-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: dfba508f110ec062dedfd3032e6eee8cde325026e9d7c5792884e8b9d4ebb9c3
          onnxruntime_gpu-1.20.2-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 85057c7006457bee14fc2a57417b7e4f396f10d9c1b08b11aae08ac2b825eeda
          onnxruntime_gpu-1.20.2-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: aa66d2e6de13fe6f4d1554b1c219bd2e4778b540ed9d3dc62957c95a8af43d66
          onnxruntime_gpu-1.20.2-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 6af5b30b9b0e729d3ca1dfff493a39771f143cfc22af1d77d487022033cae284

  # 1.20.2 has no CPU wheel, and 1.20.1 no GPU wheel.
  "1.20.1":
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.20.1-cp310-cp310-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 7b2908b50101a19e99c4d4e97ebb9905561daf61829403061c1adc1b588bc0de
          onnxruntime-1.20.1-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: d82daaec24045a2e87598b8ac2b417b1cce623244e80e663882e9fe1aae86410
          onnxruntime-1.20.1-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: f6243e34d74423bdd1edf0ae9596dd61023b260f546ee17d701723915f06a9f7
          onnxruntime-1.20.1-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 5eec64c0269dcdb8d9a9a53dc4d64f87b9e0c19801d9321246a53b7eb5a7d1bc
          onnxruntime-1.20.1-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: f1f56e898815963d6dc4ee1c35fc6c36506466eff6d16f3cb9848cea4e8c8172
          onnxruntime-1.20.1-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: bb71a814f66517a65628c9e4a2bb530a6edd2cd5d87ffa0af0f6f773a027d99e
          onnxruntime-1.20.1-cp313-cp313-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: fb44b08e017a648924dbe91b82d89b0c105b1adcfe31e90d1dc06b8677ad37be
          onnxruntime-1.20.1-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: bda6aebdf7917c1d811f21d41633df00c58aff2bef2f598f69289c1f1dabc4b3

  "1.19.2":
    libraries:
      cudnn: {works: ">=9,<10"}
      tensorrt: {works: ">=10,<11", tested: ">=10.2"}
    wheels:
      - project: onnxruntime
        cuda: none
        files:
          onnxruntime-1.19.2-cp310-cp310-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: bdc471a66df0c1cdef774accef69e9f2ca168c851ab5e4f2f3341512c7ef4666
          onnxruntime-1.19.2-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: e3a4ce906105d99ebbe817f536d50a91ed8a4d1592553f49b3c23c4be2560ae6
          onnxruntime-1.19.2-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: c1dfe4f660a71b31caa81fc298a25f9612815215a47b286236e61d540350d7b6
          onnxruntime-1.19.2-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: a36511dc07c5c964b916697e42e366fa43c48cdb3d3503578d78cef30417cb84
          onnxruntime-1.19.2-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: d2d366fbcc205ce68a8a3bde2185fd15c604d9645888703785b61ef174265168
          onnxruntime-1.19.2-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 477b93df4db467e9cbf34051662a4b27c18e131fa1836e05974eae0d6e4cf29b
      - project: onnxruntime-gpu
        cuda: ">=12.2,<13"
        bytes: 226178508
        kernels:
          linux-64: {machine_code: [52, 60, 61, 70, 75, 80], ptx: [52, 60, 61, 70, 75, 80]}
        files:
          onnxruntime_gpu-1.19.2-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: a49740e079e7c5215830d30cde3df792e903df007aa0b0fd7aa797937061b27a
          onnxruntime_gpu-1.19.2-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 562fc7c755393eaad9751e56149339dd201ffbfdb3ef5f43ff21d0619ba9045f
          onnxruntime_gpu-1.19.2-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 554a02a3fac0119707eb87327908afd21c4e6f0fa5bf9a034398f098adc316c5

  "1.18.1":
    libraries:
      cudnn: {works: ">=8.5,<9"}
      tensorrt: {works: ">=10,<11"}
    wheels:
      - project: onnxruntime
        cuda: none
        also_needs: numpy<2
        files:
          onnxruntime-1.18.1-cp310-cp310-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: fc706eb1df06ddf55776e15a30519fb15dda7697f987a2bbda4962845e3cec05
          onnxruntime-1.18.1-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: b7de69f5ced2a263531923fa68bbec52a56e793b802fcd81a03487b5e292bc3a
          onnxruntime-1.18.1-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: ef36f3a8b768506d02be349ac303fd95d92813ba3ba70304d40c3cd5c25d6a4c
          onnxruntime-1.18.1-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 170e711393e0618efa8ed27b59b9de0ee2383bd2a1f93622a97006a5ad48e434
          onnxruntime-1.18.1-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: b9e03c4ba9f734500691a4d7d5b381cd71ee2f3ce80a1154ac8f7aed99d1ecaa
          onnxruntime-1.18.1-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 781aa9873640f5df24524f96f6070b8c550c66cb6af35710fd9f92a20b4bfbf6
      - project: onnxruntime-gpu
        cuda: "11.8"
        bytes: 200801022
        kernels:
          linux-64: {machine_code: [52, 60, 61, 70, 75, 80], ptx: [52, 60, 61, 70, 75, 80]}
        also_needs: numpy<2
        files:
          onnxruntime_gpu-1.18.1-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: e9de7b8c7c975f7830d1e9323daca2090408df821f2adc10ea267b4f469b59e0
          onnxruntime_gpu-1.18.1-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: af2d3ee6fba72b57abf6f379b8aca30ee773959d4346271e7d92557dd5cf2901
          onnxruntime_gpu-1.18.1-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: 87d1884523f485f40d3a126677a9f93fc15569dd817fc753ee7fc519142a4425

  "1.17.1":
    libraries:
      cudnn: {works: ">=8.5,<9"}
      tensorrt: {works: ">=8.5,<9", tested: ">=8.6"}
    wheels:
      - project: onnxruntime
        cuda: none
        also_needs: numpy<2
        files:
          onnxruntime-1.17.1-cp310-cp310-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 55b5e92a4c76a23981c998078b9bf6145e4fb0b016321a8274b1607bd3c6bd35
          onnxruntime-1.17.1-cp310-cp310-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: ebbcd2bc3a066cf54e6f18c75708eb4d309ef42be54606d22e5bdd78afc5b0d7
          onnxruntime-1.17.1-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: 99a8bddeb538edabc524d468edb60ad4722cff8a49d66f4e280c39eace70500b
          onnxruntime-1.17.1-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: fd7fddb4311deb5a7d3390cd8e9b3912d4d963efbe4dfe075edbaf18d01c024e
          onnxruntime-1.17.1-cp312-cp312-manylinux_2_27_aarch64.manylinux_2_28_aarch64.whl: ac79da6d3e1bb4590f1dad4bb3c2979d7228555f92bb39820889af8b8e6bd472
          onnxruntime-1.17.1-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl: ae9ba47dc099004e3781f2d0814ad710a13c868c739ab086fc697524061695ea
      - project: onnxruntime-gpu
        cuda: "11.8"
        bytes: 192123588
        kernels:
          linux-64: {machine_code: [52, 60, 61, 70, 75, 80], ptx: [52, 60, 61, 70, 75, 80]}
        also_needs: numpy<2
        files:
          onnxruntime_gpu-1.17.1-cp310-cp310-manylinux_2_28_x86_64.whl: a55fe84ee11a59ea069c6a790ee960f1c7da0d7d6c74822b2a8b357027c93646
          onnxruntime_gpu-1.17.1-cp311-cp311-manylinux_2_28_x86_64.whl: b2cd54f2b0a05e6bc9ab30182b859364d30115a19c31be24aa2edef40be00277
          onnxruntime_gpu-1.17.1-cp312-cp312-manylinux_2_28_x86_64.whl: a1c871e8d0ae4121ea6528fc9410a5a7cbc5e43714b30521d5514fd10b987c83

  "1.16.3":
    libraries:
      cudnn: {works: ">=8.5,<9"}
      tensorrt: {works: ">=8.5,<9"}
    wheels:
      - project: onnxruntime
        cuda: none
        also_needs: numpy<2
        files:
          onnxruntime-1.16.3-cp310-cp310-manylinux_2_17_aarch64.manylinux2014_aarch64.whl: 5f91f5497fe3df4ceee2f9e66c6148d9bfeb320cd6a71df361c66c5b8bac985a
          onnxruntime-1.16.3-cp310-cp310-manylinux_2_17_x86_64.manylinux2014_x86_64.whl: ef2b1fc269cabd27f129fb9058917d6fdc89b188c49ed8700f300b945c81f889
          onnxruntime-1.16.3-cp311-cp311-manylinux_2_17_aarch64.manylinux2014_aarch64.whl: 00cccc37a5195c8fca5011b9690b349db435986bd508eb44c9fce432da9228a4
          onnxruntime-1.16.3-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.whl: 3e253e572021563226a86f1c024f8f70cdae28f2fb1cc8c3a9221e8b1ce37db5
      - project: onnxruntime-gpu
        cuda: "11.8"
        bytes: 157139676
        kernels:
          linux-64: {machine_code: [52, 60, 61, 70, 75, 80], ptx: [52, 60, 61, 70, 75, 80]}
        also_needs: numpy<2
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
