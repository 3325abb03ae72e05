"""Libraries for LD_PRELOAD, which show the program a machine that is not at hand."""

import subprocess
from pathlib import Path


def build(name, folder):
    source, library = Path(__file__).with_name(f"{name}.c"), folder / f"{name}.so"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library], check=True)
    return library
