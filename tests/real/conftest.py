import shutil

import pytest

from tools import real_packages, repack
from tools.loopback import Server


@pytest.fixture(scope="session")
def server():
    if not real_packages.available():
        pytest.exit("the tests on real packages need micromamba on PATH", returncode=1)
    with Server(real_packages.CACHE / "channels") as running:
        yield running


@pytest.fixture(scope="session")
def real_source(server):
    """Serves a release's packages that match `pattern`, and returns the --source flag."""

    def serve(kind, release, pattern, *more):
        records = real_packages.release_records(release, pattern, *more)
        real_packages.make_channel("test", records)
        if kind == "conda":
            return f"--source=conda:{server.url}/test"
        repack.add_release(server.root / "redist", release, records)
        return f"--source=nvidia:{server.url}/redist"

    return serve


@pytest.fixture
def leave_no_gigabytes(tmp_path):
    yield
    shutil.rmtree(tmp_path)
