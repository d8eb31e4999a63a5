"""Builds libFuzzer targets with clang, under ASan and UBSan."""

import os
import subprocess

OPTIONS = [
    "-Dfuzzers=true",
    "-Dgui=false",
    "-Dhdf5=disabled",
    "-Doptimization=1",
    "-Db_sanitize=address,undefined",
    "-Db_lundef=false",
    "-Dc_args=-fsanitize=fuzzer-no-link",
]


def build_fuzzer(folder, target):
    build = folder / "build"
    subprocess.run(
        ["meson", "setup", build, *OPTIONS], env=os.environ | {"CC": "clang"}, check=True
    )
    subprocess.run(["ninja", "-C", build, target], check=True)
    return build / target
