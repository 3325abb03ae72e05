"""Memory on a larger machine than this may be: the program is told that it has 32 cores."""

import sys

import pytest

from tests.support import preloading
from tools import real_packages, repack
from tools.real_packages import COMPILER, DEFAULT

# Runs a command and prints its peak memory, from a process too small to count.
PEAK = (
    "import os, sys; print(os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2][2])"
)

pytestmark = pytest.mark.usefixtures("leave_no_gigabytes")


@pytest.fixture
def peak_of_install(cudactl, tmp_path):
    library = preloading.build("many_cores", tmp_path)

    def measure(*arguments, limit="unlimited"):
        prefix = [sys.executable, "-S", "-c", PEAK, "prlimit", f"--as={limit}"]
        result = cudactl("install", "12.4", *arguments, prefix=prefix, env={"LD_PRELOAD": library})
        assert "Installed" in result.stdout, result.stderr
        return int(result.stdout.split()[-1]) * 1024

    return measure


@pytest.mark.parametrize("limit", ["unlimited", 600_000_000])  # the limit means fewer workers
def test_the_default_profile_stays_under_150_mb(peak_of_install, real_source, limit):
    source = real_source("conda", "12.4.1", DEFAULT, "cuda-nvtx-dev")
    assert peak_of_install(source, limit=limit) < 150e6


def test_xz_takes_more_threads_only_where_memory_is_plentiful(cudactl, server, peak_of_install):
    records = real_packages.release_records("12.4.1", COMPILER)
    real_packages.fetch(records)
    repack.add_release(server.root / "blocks", "12.4.1", records, "xz -T2 --lzma2=preset=0,dict=8M")
    arguments = "--profile=minimal", f"--source=nvidia:{server.url}/blocks"
    assert peak_of_install(*arguments, limit=600_000_000) < 150e6
    cudactl("rollback")
    cudactl("gc", "--yes")
    assert peak_of_install(*arguments) > 150e6
