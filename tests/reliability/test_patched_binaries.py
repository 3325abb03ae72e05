"""Removal need not read a binary that is as it was installed, but must not miss a patch."""

import os
import subprocess
import time

import pytest

from tests.reliability.supervisor import supervise, trace
from tests.support import preloading
from tests.support.stand_ins import CUBLAS

INSTALL = ["install", "12.4", "--profile=minimal", "--with=cublas"]


@pytest.fixture
def library(cudactl):
    return cudactl.path(cudactl.json(*INSTALL, "--dry-run")["path"]) / CUBLAS


def patch(library):
    """Keeps its size and time."""
    before, patched = library.stat(), library.read_bytes()[::-1]
    assert before.st_nlink > 1 and patched != library.read_bytes()
    library.chmod(0o644)
    library.write_bytes(patched)
    library.chmod(before.st_mode)
    os.utime(library, ns=(before.st_atime_ns, before.st_mtime_ns))
    return patched


def install(cudactl, meanwhile=lambda: None):
    """As slowly as a real one: files get no stamps within the clock tick that made them."""

    def decide(call):
        meanwhile()
        time.sleep(0.05 if call.name == "syncfs" else 0)

    assert supervise(cudactl, INSTALL, decide).returncode == 0


def test_an_untouched_binary_is_not_read(cudactl, library, tmp_path):
    kind = subprocess.check_output(["stat", "-f", "-c%T", tmp_path], text=True).strip()
    if kind not in ("ext2/ext3", "xfs") or tmp_path.stat().st_ctime_ns % 10**9 == 0:
        pytest.skip("binaries are always read, but on ext4 and XFS with fine times")
    install(cudactl)
    calls = trace(cudactl, ["uninstall", "12.4"])
    done = {call.name for call in calls if call.path.endswith(CUBLAS)}
    assert "remove" in done and "read" not in done


@pytest.mark.parametrize("afterwards", [[], ["--with=nvrtc"]], ids=["at once", "then an addition"])
def test_a_patch_that_keeps_the_size_and_time_is_kept(cudactl, library, afterwards):
    install(cudactl)
    patched = patch(library)
    for path in (*cudactl.home.glob("store/*/index"), *cudactl.home.glob("store/*/synced")):
        path.touch()  # as people do against the purge of a cluster's scratch space
    cudactl.install("12.4", *afterwards)
    cudactl("uninstall", "12.4")
    assert list(cudactl.backups().values()) == [patched]


@pytest.mark.parametrize("is_addition", [False, True], ids=["new toolkit", "addition"])
def test_a_patch_made_as_soon_as_the_binary_appears_is_kept(cudactl, library, is_addition):
    if is_addition:
        cudactl.install("12.4")
    patched = []

    def patch_at_once():
        if not patched and library.exists():
            patched.append(patch(library))
            time.sleep(0.05)

    install(cudactl, patch_at_once)
    cudactl("uninstall", "12.4")
    assert patched and list(cudactl.backups().values()) == patched


def test_a_patch_is_kept_where_files_have_whole_seconds(cudactl, library, tmp_path):
    cudactl.env["LD_PRELOAD"] = preloading.build("whole_seconds", tmp_path)
    cudactl.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
    install(cudactl)
    patched = patch(library)
    cudactl("uninstall", "12.4")
    assert list(cudactl.backups().values()) == [patched]
