# yaml-language-server: $schema=../schemas/variants.schema.json
# NCCL. Release 2.31.2-1 is written 2.31.2.1, as in conda-forge.
#
# The source hashes are those of conda-forge/nccl-feedstock's history, and none was confirmed by
# a download here. `built_for_cuda` is what conda-forge built; another CUDA of the same major is
# tried with a warning. The wheels' hashes are the package index's.
# Each `kernels` was read from its wheel.
format: 1

libraries:
  nccl:
    title: NCCL
    defaults:
      - {cuda: "11.8", release: "2.27.3"}
      - {cuda: ">=12", release: "2.30.4"}
    releases:
      "2.23.4.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.23.4-1.tar.gz
            sha256: 6b946b70a9d2d01871842cbd15ec56488d358abe9a0f3767e372fddc3e241ba7
            built_for_cuda: ["11.8", "12.6"]
      "2.24.3.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.24.3-1.tar.gz
            sha256: 3028730b41e952d8e0441a2a62cf06a2267ec5a875c511a28c7904acc3d10b2a
            built_for_cuda: ["11.8", "12.6"]
      "2.25.1.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.25.1-1.tar.gz
            sha256: 7b154ad1f8ccafa795ed6696507d402b1b4ccac944c5fceb7f4e29b19a39cc47
            built_for_cuda: ["11.8", "12.8"]
      "2.26.2.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.26.2-1.tar.gz
            sha256: 74c6ab40c864d79c2139508e9419de5970cb406ec85f001d5f834d5f5c0c4f3b
            built_for_cuda: ["11.8", "12.8"]
      "2.26.5.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.26.5-1.tar.gz
            sha256: 0c5199ea56c70beb72a00eaf0d29887ac90243b47ebba048fba33ad86fcc2322
            built_for_cuda: ["11.8", "12.8"]
      "2.26.6.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.26.6-1.tar.gz
            sha256: 2a4f86198510e1f0764c116b33ff70e082240f87d158b2017d7f34c7c3768ac6
            built_for_cuda: ["11.8", "12.8"]
      "2.27.3.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.27.3-1.tar.gz
            sha256: 97cde99265d0b76004b96e258deea6365df18ff9a292b8588f648e59c3ce1f2e
            built_for_cuda: ["11.8", "12.9"]
      "2.27.5.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.27.5-1.tar.gz
            sha256: e8a8972fc7f7517703510ef23608d41f6484db5331fca37827b4af3f66995344
            built_for_cuda: ["12.9"]
      "2.27.6.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.27.6-1.tar.gz
            sha256: be322d358891c48acf34ac23655e7ebdce27bcfa83d67d09483c335d3b5021cc
            built_for_cuda: ["12.9"]
      "2.27.7.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.27.7-1.tar.gz
            sha256: 98e6262bd55932c51e7c8ffc50cc764f019e4b94a8fd6694d839ae828ec8d128
            built_for_cuda: ["12.9", "13.0"]
        wheels:
          - project: nvidia-nccl-cu12
            version: "2.27.7"
            cuda: ">=12,<13"
            kernels:
              linux-64: {machine_code: [50, 60, 61, 70, 80, 90, 100, 100f, 120], ptx: [120]}
              linux-aarch64: {machine_code: [50, 60, 61, 70, 80, 90, 100, 100f, 120], ptx: [120]}
            files:
              nvidia_nccl_cu12-2.27.7-py3-none-manylinux2014_aarch64.manylinux_2_17_aarch64.whl: 4617839f3bb730c3845bf9adf92dbe0e009bc53ca5022ed941f2e23fb76e6f17
              nvidia_nccl_cu12-2.27.7-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl: de5ba5562f08029a19cb1cd659404b18411ed0d6c90ac5f52f30bf99ad5809aa
          - project: nvidia-nccl-cu13
            version: "2.27.7"
            cuda: ">=13,<14"
            kernels:
              linux-64: {machine_code: [75, 80, 90, 100, 100f, 110, 120], ptx: [120]}
              linux-aarch64: {machine_code: [75, 80, 90, 100, 100f, 110, 120], ptx: [120]}
            files:
              nvidia_nccl_cu13-2.27.7-py3-none-manylinux2014_aarch64.manylinux_2_17_aarch64.whl: 5e3cc863e52bf9dd1e3ab1941bddb414098f489ae7342f6b3a274602303da123
              nvidia_nccl_cu13-2.27.7-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl: b28a524abd8389b76a4a3f133c76a7aaa7005e47fcaa9d9603b90103927a3f93
      "2.28.3.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.28.3-1.tar.gz
            sha256: 888b305a79954b67022cfdd91aec515e88c9fed7ddbd2fb96af4ee3295853bb0
            built_for_cuda: ["12.9", "13.0"]
      "2.28.7.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.28.7-1.tar.gz
            sha256: 1d2d1dd53e6c6bb42c200d9b934fa31fd528cbf3c6443581519aa628fcbd618a
            built_for_cuda: ["12.9", "13.0"]
      "2.28.9.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.28.9-1.tar.gz
            sha256: f349860336c6b7fb97b22bed9c729142f3531a0e82826c1204d01e44af8b9cb9
            built_for_cuda: ["12.9", "13.0"]
        wheels:
          - project: nvidia-nccl-cu12
            version: "2.28.9"
            cuda: ">=12,<13"
            kernels:
              linux-64: {machine_code: [60, 61, 70, 80, 90, 100, 100f, 120], ptx: [120]}
              linux-aarch64: {machine_code: [60, 61, 70, 80, 90, 100, 100f, 120], ptx: [120]}
            files:
              nvidia_nccl_cu12-2.28.9-py3-none-manylinux_2_18_aarch64.whl: 50a36e01c4a090b9f9c47d92cec54964de6b9fcb3362d0e19b8ffc6323c21b60
              nvidia_nccl_cu12-2.28.9-py3-none-manylinux_2_18_x86_64.whl: 485776daa8447da5da39681af455aa3b2c2586ddcf4af8772495e7c532c7e5ab
          - project: nvidia-nccl-cu13
            version: "2.28.9"
            cuda: ">=13,<14"
            kernels:
              linux-64: {machine_code: [75, 80, 90, 100, 100f, 110, 120], ptx: [120]}
              linux-aarch64: {machine_code: [75, 80, 90, 100, 100f, 110, 120], ptx: [120]}
            files:
              nvidia_nccl_cu13-2.28.9-py3-none-manylinux_2_18_aarch64.whl: 01c873ba1626b54caa12272ed228dc5b2781545e0ae8ba3f432a8ef1c6d78643
              nvidia_nccl_cu13-2.28.9-py3-none-manylinux_2_18_x86_64.whl: e4553a30f34195f3fa1da02a6da3d6337d28f2003943aa0a3d247bbc25fefc42
      "2.29.2.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.29.2-1.tar.gz
            sha256: 063e20649c4cfa01e789b4dc73514dbb5d73f9518e426823dab53316415e071b
            built_for_cuda: ["12.9", "13.1"]
      "2.29.3.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.29.3-1.tar.gz
            sha256: d1dffc5e9dd059985704f98ff3d8b7e6cf62d20c10a181d427a4e3233f8148f1
            built_for_cuda: ["12.9", "13.1"]
      "2.29.7.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.29.7-1.tar.gz
            sha256: e67239212c395bfdb398a7519491840d06fdf6b599c299f97c7ed0109777bba1
            built_for_cuda: ["12.9", "13.1"]
        wheels:
          - project: nvidia-nccl-cu12
            version: "2.29.7"
            cuda: ">=12,<13"
            kernels:
              linux-64: {machine_code: [60, 61, 70, 80, 90, 100, 100f, 120], ptx: [120]}
              linux-aarch64: {machine_code: [60, 61, 70, 80, 90, 100, 100f, 120], ptx: [120]}
            files:
              nvidia_nccl_cu12-2.29.7-py3-none-manylinux_2_18_aarch64.whl: 0cf032ee22b560447daf0456108a75e32bd74a4de6c6b64725637a359fa48cd8
              nvidia_nccl_cu12-2.29.7-py3-none-manylinux_2_18_x86_64.whl: ecd0a012051abc20c1aa87328841efa8cade3ced65803046e38c2f03c0891fea
          - project: nvidia-nccl-cu13
            version: "2.29.7"
            cuda: ">=13,<14"
            kernels:
              linux-64: {machine_code: [75, 80, 90, 100, 100f, 110, 120], ptx: [120]}
              linux-aarch64: {machine_code: [75, 80, 90, 100, 100f, 110, 120], ptx: [120]}
            files:
              nvidia_nccl_cu13-2.29.7-py3-none-manylinux_2_18_aarch64.whl: 674a12383e3c38a1bcccae7d4f3633b37852230b6047883cb2f4c2d1b36d9bf5
              nvidia_nccl_cu13-2.29.7-py3-none-manylinux_2_18_x86_64.whl: edd81538446786ec3b73972543e53bb43bcaf0bfc8ef76cb679fcc390ffe136d
      "2.30.3.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.30.3-1.tar.gz
            sha256: e86c3d653ace400f8b7dd0a41ca7443fbd1392ac0b02895faf1185c44af75397
            built_for_cuda: ["12.9", "13.2"]
      "2.30.4.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.30.4-1.tar.gz
            sha256: fe12cb244a4aea4c802d0a18d1072e10f102fc39c2530a8251c2abdaeea9ecba
            built_for_cuda: ["12.9", "13.2"]
        wheels:
          - project: nvidia-nccl-cu12
            version: "2.30.4"
            cuda: ">=12,<13"
            kernels:
              linux-64: {machine_code: [60, 61, 70, 80, 90, 100, 100f, 120], ptx: [120]}
              linux-aarch64: {machine_code: [60, 61, 70, 80, 90, 100, 100f, 120], ptx: [120]}
            files:
              nvidia_nccl_cu12-2.30.4-py3-none-manylinux_2_18_aarch64.whl: 606fa9aa9215c00367d060188eb1a5bbd28396aff5e11b9200d99d1a6ab79a71
              nvidia_nccl_cu12-2.30.4-py3-none-manylinux_2_18_x86_64.whl: 040974b261edec4b8b793e59e92ab7176fe4ab4bc61b800f9f3bfaeec2d436f3
          - project: nvidia-nccl-cu13
            version: "2.30.4"
            cuda: ">=13,<14"
            kernels:
              linux-64: {machine_code: [75, 80, 90, 100, 100f, 110, 120], ptx: [120]}
              linux-aarch64: {machine_code: [75, 80, 90, 100, 100f, 110, 120], ptx: [120]}
            files:
              nvidia_nccl_cu13-2.30.4-py3-none-manylinux_2_18_aarch64.whl: e99308a3a89fba78918d50886e81072a6c8b0b4199feb02c3903e63713a6525a
              nvidia_nccl_cu13-2.30.4-py3-none-manylinux_2_18_x86_64.whl: 534dbf3058cadb625f08ab0d17f1dffad3b961a2bfa360d66633fcf21be53f57
      "2.31.2.1":
        files:
          - url: https://github.com/NVIDIA/nccl/archive/v2.31.2-1.tar.gz
            sha256: 64adce28d88a13047abf87b9bfd2e2874888ebdef00a76b2961a53193fa651bc
        wheels:
          - project: nvidia-nccl-cu12
            version: "2.31.2"
            cuda: ">=12,<13"
            kernels:
              linux-64: {machine_code: [60, 61, 70, 80, 90, 100, 100f, 120], ptx: [120]}
              linux-aarch64: {machine_code: [60, 61, 70, 80, 90, 100, 100f, 120], ptx: [120]}
            files:
              nvidia_nccl_cu12-2.31.2-py3-none-manylinux_2_18_aarch64.whl: f208de397e431631eab0eca946444404a495d43a007535baa333d7de9e510ca2
              nvidia_nccl_cu12-2.31.2-py3-none-manylinux_2_18_x86_64.whl: f9b1dc3c2a7e20176054144ebb3b32fea83b40402ee5d7ac7045cd11ecc956c0
          - project: nvidia-nccl-cu13
            version: "2.31.2"
            cuda: ">=13,<14"
            kernels:
              linux-64: {machine_code: [75, 80, 90, 100, 100f, 110, 120], ptx: [120]}
              linux-aarch64: {machine_code: [75, 80, 90, 100, 100f, 110, 120], ptx: [120]}
            files:
              nvidia_nccl_cu13-2.31.2-py3-none-manylinux_2_18_aarch64.whl: b5563f8e2534f363d93ace022670ba016d3717e190ac4eba564d05fbbe8495b1
              nvidia_nccl_cu13-2.31.2-py3-none-manylinux_2_18_x86_64.whl: 0bcaf0308854cb55fcc35af72e2c83143f3b71e65a4e865e2c586b1cdcdb5ae0
