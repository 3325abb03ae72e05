"""Puts any bytes in the place of one archive, with a manifest that vouches for them."""

import io
import tarfile
import zipfile

from tests.support import stand_ins

RELEASE = "12.5.0"
TOP = "top"


def offer(server, data):
    parts = stand_ins.components(RELEASE) | {"cuda_cccl": ("9.9.9", {})}
    stand_ins.redist_archive(server.root, "cuda_cccl", "9.9.9").write_bytes(data)
    stand_ins.add_redist(server.root, RELEASE, parts)


def member(name, kind=tarfile.REGTYPE, target="", size=0, mode=0o644):
    info = tarfile.TarInfo(name)
    info.type, info.linkname, info.size, info.mode = kind, target, size, mode
    return info


def link(name, target):
    return member(name, tarfile.SYMTYPE, target)


def tar(members):
    """Each member is a header, or a name for a file that holds its own position."""
    blocks = []
    for position, each in enumerate([f"{TOP}/LICENSE", *members]):
        data = str(position).encode() if isinstance(each, str) else b""
        header = member(each, size=len(data)) if data else each
        blocks += [header.tobuf(tarfile.GNU_FORMAT), data, bytes(-len(data) % 512)]
    return b"".join(blocks) + bytes(1024)


def tar_of_includes(files):
    """`files` maps names in include/ to their bytes."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in files.items():
            archive.addfile(member(f"{TOP}/include/{name}", size=len(data)), io.BytesIO(data))
    return out.getvalue()


def zipped(names):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name in [f"{TOP}/LICENSE", *names]:
            archive.writestr(name, name)
    return out.getvalue()
