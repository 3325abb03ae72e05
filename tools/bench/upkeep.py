"""The rows for the other commands: those that add to, remove, mirror and describe toolkits."""

from functools import partial

from tools.bench import material
from tools.bench.installs import PEERS, archives_of, megabytes, micromamba, pixi
from tools.bench.material import ALL_LIBRARIES, CHANNELS, install
from tools.bench.timing import FEW_RUNS, RELEASE, RUNS, SCRATCH, Step, Trials
from tools.bench.timing import bare_machine, clear, lead, report, run
from tools.bench.timing import take_turns, time_afresh, time_often
from tools.loopback import Server


def installer(cudactl: str, tool: str, url: str, extras: str) -> Step:
    ours = install(cudactl, f"conda:{url}", extras)
    archives = archives_of(ours)
    if tool == "micromamba":
        return lambda: micromamba(
            "install" if (SCRATCH / "env").exists() else "create", url, archives
        )
    return lambda: pixi(url, archives) if tool == "pixi" else ours


def addition(cudactl: str) -> None:
    with Server(CHANNELS) as server:
        url = f"{server.url}/{material.channel().name}"
        trials: Trials = {
            tool: partial(
                time_afresh,
                *(installer(cudactl, tool, url, e) for e in ("", "cublas")),
                makes="libcublas.so.*",
            )
            for tool in ("cudactl", *PEERS)
        }
        timings = take_turns(trials, FEW_RUNS)
    report("Adding cuBLAS to the compiler", timings, lead(timings, 2, *PEERS))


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
                    time_afresh,
                    installer(cudactl, tool, url, extras),
                    ["sh", "-ec", script].copy,
                    removes="cicc",
                )
                for tool, script in scripts.items()
            }
            timings = take_turns(trials, FEW_RUNS)
        report(f"Uninstalling {title}", timings, lead(timings, 2, *PEERS))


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
                {n: partial(time_afresh, c.copy, makes="*.conda") for n, c in commands.items()},
                FEW_RUNS,
            )
        report(f"Mirroring {megabytes(archives)}", timings, lead(timings, 2, "curl and openssl"))


def small_commands(cudactl: str) -> None:
    """On a machine with one toolkit. Each has run once, so those that write find nothing to do."""
    clear()
    variables = bare_machine() | {"SHELL": "/bin/bash"}
    variables["CUDACTL_SOURCE"] = f"conda:{material.channel()}"
    run(install(cudactl, variables["CUDACTL_SOURCE"]), variables)
    (SCRATCH / "works.json").write_text(run([cudactl, "snapshot"], variables))
    lines = ["list", "list --available", "current", "history", "gc", "setup --yes"]
    lines += [f"pin {RELEASE} --lock", "generate cmake", "snapshot", "diff works.json"]
    lines += ["trace -- true", "verify"]
    timings = {line: time_often([cudactl, *line.split()], RUNS, variables) for line in lines}
    report("The other commands", timings)
