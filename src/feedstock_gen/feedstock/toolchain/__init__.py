"""The scripts that give a build the compiler cache. `build` and generated recipes share them."""

from importlib.resources import files

FILES = {
    f"toolchain/{name}": files(__package__).joinpath(name).read_text("utf-8")
    for name in (
        "activate.sh",
        "launch.sh",
        "options.sh",
        "cached.sh",
        "preprocess.sh",
        "compile.sh",
    )
}
