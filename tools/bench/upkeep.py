"""The rows for the other commands: those that add to, remove, mirror and describe toolkits."""

from functools import partial
from typing import Callable

from tools.bench import material
from tools.bench.installs import PEERS, archives_of, megabytes, micromamba, pixi
from tools.bench.material import ALL_LIBRARIES, CHANNELS, install
from tools.bench.timing import FEW_RUNS, RELEASE, RUNS, SCRATCH, Command, Timing
from tools.bench.timing import base_variables, clear, lead, report, run
from tools.bench.timing import take_turns, time_often, time_once
from tools.loopback import Server


def after(first: Callable[[], Command], second: Callable[[], Command]) -> Timing:
    clear()
    run(first())
    return time_once(second())


def addition(cudactl: str) -> None:
    with Server(CHANNELS) as server:
        url = f"{server.url}/{material.channel().name}"
        small, large = (install(cudactl, f"conda:{url}", extras) for extras in ("", "cublas"))
        old, new = archives_of(small), archives_of(large)
        trials: dict[str, Callable[[], Timing]] = {
            "cudactl": partial(after, small.copy, large.copy),
            "micromamba": partial(
                after, micromamba("create", url, old).copy, micromamba("install", url, new).copy
            ),
            "pixi": partial(after, partial(pixi, url, old), partial(pixi, url, new)),
        }
        timings = take_turns(trials, FEW_RUNS)
    added = [archive for archive in new if archive not in old]
    report(f"Adding cuBLAS to the compiler, {megabytes(added)}", timings, lead(timings, 2, *PEERS))


def removal(cudactl: str) -> None:
    """The peers empty their caches too, since cudactl frees all the space."""
    theirs = {
        "micromamba": "micromamba env remove -qy -p ./env; micromamba clean -qay",
        "pixi": f"{material.peer('pixi')} clean -q; {material.peer('pixi')} clean cache -qy",
    }
    for extras in ("", ALL_LIBRARIES):
        with Server(CHANNELS) as server:
            url = f"{server.url}/{material.channel().name}"
            ours = install(cudactl, f"conda:{url}", extras)
            archives = archives_of(ours)
            installs: dict[str, Callable[[], Command]] = {
                "micromamba": micromamba("create", url, archives).copy,
                "pixi": partial(pixi, url, archives),
            }
            trials: dict[str, Callable[[], Timing]] = {
                "cudactl": partial(after, ours.copy, [cudactl, "uninstall", RELEASE].copy)
            }
            for peer, script in theirs.items():
                trials[peer] = partial(after, installs[peer], ["sh", "-ec", script].copy)
            timings = take_turns(trials, FEW_RUNS)
        report(f"Uninstalling {megabytes(archives)}", timings, lead(timings, 2, *PEERS))


def mirror(cudactl: str) -> None:
    script = 'for url; do curl -fsS -O "$url"; sha256sum "${url##*/}"; done'
    for extras in ("", ALL_LIBRARIES):
        with Server(material.channel()) as server:
            command = install(cudactl, f"conda:{server.url}", extras)
            archives = archives_of(command)
            commands = {
                "cudactl": [cudactl, "mirror", "copy", *command[2:]],
                "curl and sha256sum": ["sh", "-ec", script, "sh", *(a["url"] for a in archives)],
            }
            timings = take_turns(
                {n: partial(after, ["true"].copy, c.copy) for n, c in commands.items()}, FEW_RUNS
            )
        report(f"Mirroring {megabytes(archives)}", timings, lead(timings, 2, "curl and sha256sum"))


def small_commands(cudactl: str) -> None:
    """On a machine with one toolkit. Each has run once, so those that write find nothing to do."""
    clear()
    (SCRATCH / "root").mkdir()
    variables = base_variables() | {"CUDACTL_ROOT": str(SCRATCH / "root"), "SHELL": "/bin/bash"}
    variables["CUDACTL_SOURCE"] = f"conda:{material.channel()}"
    run(install(cudactl, variables["CUDACTL_SOURCE"]), variables)
    (SCRATCH / "works.json").write_text(run([cudactl, "snapshot"], variables))
    lines = ["list", "list --available", "current", "history", "gc", "setup --yes"]
    lines += [f"pin {RELEASE} --lock", "generate cmake", "snapshot", "diff works.json"]
    lines += ["trace -- true", "verify"]
    timings = {line: time_often([cudactl, *line.split()], RUNS, variables) for line in lines}
    report("The other commands", timings)
