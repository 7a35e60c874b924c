"""Stand-ins for TensorRT 10, whose full libraries are not on the package index."""

import re
import subprocess
import zipfile

from handmade import record_line

from feedstock_gen.tools.files import sha256_of
from feedstock_gen.tools.web import Web

# What Microsoft's provider imports, and the lean runtime lacks.
BUILDER_FUNCTIONS = (
    *(f"create{name}_INTERNAL" for name in ("InferBuilder", "InferRefitter")),
    *(f"create{name}_INTERNAL" for name in ("NvOnnxParser", "NvOnnxParserRefitter")),
    "getBuilderPluginRegistry",
    "initLibNvInferPlugins",
)


def stand_in_wheel(sandbox, cuda):
    """Puts a stand-in for TensorRT 10.16.1 into sources/, and its hash into the catalog.

    NVIDIA's lean runtime is its libnvinfer. Its other libraries only have the right names.
    """
    web, folder = Web(), sandbox.root / "sources"
    folder.mkdir(exist_ok=True)
    name = f"tensorrt_lean_cu{cuda}_libs-10.16.1.11-py3-none-manylinux_2_28_x86_64.whl"
    lean, full = folder / name, folder / name.replace("lean_", "")
    (listed,) = {f for f in web.index_files(f"tensorrt-lean-cu{cuda}-libs") if f.name == name}
    web.download(listed.url, lean, lambda *_: None)
    small = ["libnvinfer_plugin.so.10", "libnvonnxparser.so.10"]
    small += [f"libnvinfer_builder_resource_{each}.so.10.16.1" for each in ("sm90", "win_sm90")]
    code = "".join(f"void {function}(void) {{}}" for function in BUILDER_FUNCTIONS)
    with zipfile.ZipFile(lean) as source, zipfile.ZipFile(full, "w") as wheel:
        for member in (each for each in source.namelist() if "vc_plugin" not in each):
            content = source.read(member)
            if member.endswith("/RECORD"):
                record = member.replace("_lean", "")
                continue
            if member.endswith("/METADATA"):
                content = re.sub(rb"[_-]lean", b"", content)
            wheel.writestr(member.replace("_lean", ""), content)
        for each in small:
            command = ["gcc", "-shared", "-nostdlib", "-xc", "-", f"-Wl,-soname,{each}", "-o", each]
            subprocess.run(command, input=code, text=True, cwd=folder, check=True)
            wheel.write(folder / each, f"tensorrt_libs/{each}")
        lines = [record_line(name, wheel.read(name)) for name in wheel.namelist()]
        wheel.writestr(record, "".join([*lines, f"{record},,\n"]))
    catalog = (sandbox.root / "variants/tensorrt.yaml").read_text()
    catalog = re.sub(rf"({re.escape(full.name)}: )\w+", rf"\g<1>{sha256_of(full)}", catalog)
    sandbox.write("variants/tensorrt.yaml", catalog)
    return full


def stand_in_folder(folder, version):
    """Has the layout of NVIDIA's tarball. Its libraries have the right names and version alone."""
    major, minor, patch = map(int, version.split(".")[:3])
    for name in ("lib", "bin", "include"):
        (folder / name).mkdir(parents=True)
    for header in ("NvInfer", "NvInferVersion", "NvInferPlugin", "NvOnnxParser"):
        (folder / f"include/{header}.h").write_text("#pragma once\n")
    functions = (*BUILDER_FUNCTIONS, "createInferRuntime_INTERNAL", "getPluginRegistry")
    code = "".join(f"void {function}(void) {{}}" for function in functions)
    code += f"int getInferLibVersion(void) {{ return {major * 10000 + minor * 100 + patch}; }}"

    def link(path, *flags):
        command = ["gcc", "-nostdlib", "-fPIC", "-xc", "-", *flags, "-o", folder / path]
        subprocess.run(command, input=code, text=True, check=True)

    full = f"{major}.{minor}.{patch}"
    for name in ("libnvinfer", "libnvinfer_plugin", "libnvonnxparser"):
        link(f"lib/{name}.so.{full}", "-shared", f"-Wl,-soname,{name}.so.{major}")
        for alias in (f"{name}.so", f"{name}.so.{major}"):
            (folder / "lib" / alias).symlink_to(f"{name}.so.{full}")
    link(f"lib/libnvinfer_builder_resource.so.{full}", "-shared")
    link("bin/trtexec", "-static", "-Wl,--entry=getInferLibVersion")
    return folder
