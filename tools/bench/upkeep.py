"""The rows for the other commands: those that add to, remove, mirror and describe toolkits."""

import sys
from functools import partial
from typing import Callable

from tools.bench import material
from tools.bench.installs import PEERS, archives_of, megabytes, micromamba, pixi
from tools.bench.material import ALL_LIBRARIES, CHANNELS, install
from tools.bench.timing import FEW_RUNS, RELEASE, RUNS, SCRATCH, Command, Timing, Trials
from tools.bench.timing import base_variables, clear, lead, report, run
from tools.bench.timing import take_turns, time_often, time_once
from tools.loopback import Server


def installer(cudactl: str, tool: str, url: str, extras: str) -> Callable[[], Command]:
    """What makes a tool's command, for whatever the scratch folder holds by then."""
    ours = install(cudactl, f"conda:{url}", extras)
    archives = archives_of(ours)
    if tool == "micromamba":
        return lambda: micromamba(
            "install" if (SCRATCH / "env").exists() else "create", url, archives
        )
    return lambda: pixi(url, archives) if tool == "pixi" else ours


def time_addition(first: Callable[[], Command], second: Callable[[], Command]) -> Timing:
    clear()
    run(first())
    timing = time_once(second())
    if not any(SCRATCH.rglob("libcublas.so.*")):
        sys.exit(f"{second()[0]} added no cuBLAS")
    return timing


def addition(cudactl: str) -> None:
    with Server(CHANNELS) as server:
        url = f"{server.url}/{material.channel().name}"
        trials: Trials = {
            tool: partial(
                time_addition, *(installer(cudactl, tool, url, e) for e in ("", "cublas"))
            )
            for tool in ("cudactl", *PEERS)
        }
        timings = take_turns(trials, FEW_RUNS)
    report("Adding cuBLAS to the compiler", timings, lead(timings, 2, *PEERS))


def time_removal(first: Callable[[], Command], remove: Command) -> Timing:
    clear()
    run(first())
    timing = time_once(remove)
    if any(SCRATCH.rglob("cicc")):
        sys.exit(f"{remove[-1]} left the compiler")
    return timing


def removal(cudactl: str) -> None:
    """The peers empty their caches too, since cudactl frees all the space."""
    scripts = {
        "cudactl": f"{cudactl} uninstall {RELEASE}",
        "micromamba": "micromamba env remove -qy -p ./env; micromamba clean -qay",
        "pixi": f"{material.peer('pixi')} clean -q; {material.peer('pixi')} clean cache -qy",
    }
    for title, extras in {"the compiler": "", "it with the math libraries": ALL_LIBRARIES}.items():
        with Server(CHANNELS) as server:
            url = f"{server.url}/{material.channel().name}"
            trials: Trials = {
                tool: partial(
                    time_removal, installer(cudactl, tool, url, extras), ["sh", "-ec", script]
                )
                for tool, script in scripts.items()
            }
            timings = take_turns(trials, FEW_RUNS)
        report(f"Uninstalling {title}", timings, lead(timings, 2, *PEERS))


def time_afresh(command: Command) -> Timing:
    clear()
    return time_once(command)


def mirror(cudactl: str) -> None:
    script = """curl -fsS --parallel --parallel-immediate --remote-name-all "$@"
        ls -S *.conda | xargs -n1 -P "$(nproc)" openssl sha256
        sync -f ."""
    for extras in ("", ALL_LIBRARIES):
        with Server(material.channel()) as server:
            command = install(cudactl, f"conda:{server.url}", extras)
            archives = archives_of(command)
            commands = {
                "cudactl": [cudactl, "mirror", "copy", *command[2:]],
                "curl and openssl": ["sh", "-ec", script, "sh", *(a["url"] for a in archives)],
            }
            timings = take_turns(
                {n: partial(time_afresh, c) for n, c in commands.items()}, FEW_RUNS
            )
        report(f"Mirroring {megabytes(archives)}", timings, lead(timings, 2, "curl and openssl"))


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
