"""The installed py-spy, laid out as in its wheel, which the tests cannot download."""

import re
import subprocess
import zipfile
from pathlib import Path

from support.programs import PY_SPY

NAME = "py_spy-0.4.2"
ABOUT = {
    "METADATA": "Metadata-Version: 2.1\nName: py-spy\nVersion: 0.4.2\n",
    "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n",
    "RECORD": "",
    "licenses/LICENSE": "py-spy's licence",
}


def libraries_of(program):
    return re.findall(
        r"=> (/\S+)", subprocess.run(["ldd", program], capture_output=True, text=True).stdout
    )


def list_own_libraries():
    """Conda's py-spy loads these from ../lib."""
    return [Path(each) for each in libraries_of(PY_SPY.resolve()) if "/../lib/" in each]


def make_wheel(path):
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.write(PY_SPY, f"{NAME}.data/scripts/py-spy")
        for library in list_own_libraries():
            wheel.write(library, f"{NAME}.data/data/lib/{library.name}")
        for name, text in ABOUT.items():
            wheel.writestr(f"{NAME}.dist-info/{name}", text)
