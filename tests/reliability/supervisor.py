"""Runs the program with each system call on a file put to a Python function first.

The kernel holds the calling thread meanwhile (seccomp's user notification), so the function sees
every thread's calls in one order, and can kill the program, fail the call or cut a write short.
"""

import ctypes
import fcntl
import os
import platform
import select
import signal
import socket
import struct
import subprocess
import threading
from dataclasses import dataclass

import pytest

from tests.support.cudactl import PROGRAM

# By number on x86-64: what a call does, and its arguments: a path, a folder's descriptor with a
# path, an open file, or something else.
CALLS = {
    0: ("read", "f"),
    1: ("write", "f"),
    2: ("open", "p"),
    3: ("close", "f"),
    4: ("look", "p"),
    6: ("look", "p"),
    16: ("ioctl", "f"),
    17: ("read", "f"),
    18: ("pwrite", "f"),
    20: ("pwrite", "f"),
    21: ("look", "p"),
    72: ("fcntl", "f"),
    73: ("flock", "f"),
    74: ("fsync", "f"),
    75: ("fsync", "f"),
    77: ("pwrite", "f"),
    82: ("rename", "pp"),
    83: ("mkdir", "p"),
    84: ("remove", "p"),
    86: ("link", "pp"),
    87: ("remove", "p"),
    88: ("symlink", "-p"),
    89: ("look", "p"),
    91: ("chmod", "f"),
    93: ("chmod", "f"),
    217: ("read", "f"),
    257: ("open", "dp"),
    258: ("mkdir", "dp"),
    262: ("look", "dp"),
    263: ("remove", "dp"),
    264: ("rename", "dpdp"),
    265: ("link", "dpdp"),
    266: ("symlink", "-dp"),
    280: ("touch", "dp"),
    285: ("pwrite", "f"),
    306: ("syncfs", "f"),
    316: ("rename", "dpdp"),
    326: ("pwrite", "--f"),
    332: ("look", "dp"),
}
WRITES = {"write", "pwrite"}
CHANGES = WRITES | set("create rename mkdir remove link symlink chmod touch fsync syncfs".split())
KILL, SHORT = "kill", "short"

RECEIVE, SEND, CONTINUE = 0xC0502100, 0xC0182101, 1
AT_FDCWD, PIDFD_GETFD, SECCOMP, NO_NEW_PRIVS = -100, 438, 317, 38
libc = ctypes.CDLL(None, use_errno=True)


@dataclass(repr=False)
class Call:
    name: str
    paths: list
    arguments: tuple

    @property
    def path(self):
        """The one that it changes."""
        return self.paths[-1]

    def __repr__(self):
        return f"{self.name} {' '.join(self.paths)}"


def filter_calls(channel):
    """In the child: has the kernel ask about CALLS, and sends the parent the line for that."""
    load_number, if_equal, answer, allow, ask = 0x20, 0x15, 0x06, 0x7FFF0000, 0x7FC00000
    jumps = [(if_equal, len(CALLS) - i, 0, number) for i, number in enumerate(CALLS)]
    steps = [(load_number, 0, 0, 0), *jumps, (answer, 0, 0, allow), (answer, 0, 0, ask)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc.prctl(NO_NEW_PRIVS, 1, 0, 0, 0)
    listener = libc.syscall(SECCOMP, 1, 8, struct.pack("HP", len(steps), ctypes.addressof(code)))
    socket.send_fds(channel, [struct.pack("i", os.getpid())], [listener] if listener >= 0 else [])


def peek(thread, address, size):
    memory = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
    try:
        return os.pread(memory, size, address)
    finally:
        os.close(memory)


def describe(thread, number, arguments):
    name, kinds = CALLS[number]
    paths, folder = [], "cwd"
    for kind, value in zip(kinds, arguments):
        descriptor = ctypes.c_int(value).value
        if kind == "f":
            paths.append(os.readlink(f"/proc/{thread}/fd/{descriptor}"))
        elif kind == "d":
            folder = "cwd" if descriptor == AT_FDCWD else f"fd/{descriptor}"
        elif kind == "p":
            path = os.fsdecode(peek(thread, value, 1024).partition(b"\0")[0]) if value else ""
            base = "" if path.startswith("/") else os.readlink(f"/proc/{thread}/{folder}")
            paths.append(os.path.normpath(os.path.join(base, path)))
    creates = name == "open" and arguments[len(kinds)] & os.O_CREAT
    return Call("create" if creates else name, paths, arguments)


def write_half(process, thread, call):
    """The call's result and its error, which the system gives for half a block past the cache."""
    descriptor, address, size = call.arguments[:3]
    ours = libc.syscall(PIDFD_GETFD, process, descriptor, 0)
    try:
        return os.write(ours, peek(thread, address, (size + 1) // 2)), 0
    except OSError as error:
        return 0, -error.errno
    finally:
        os.close(ours)


class Supervised:
    """A running command. For each of its calls on something under the scratch folder, `decide`
    returns None to let it be, an errno, KILL or SHORT."""

    def __init__(self, cudactl, arguments, decide, **options):
        if platform.machine() != "x86_64":
            pytest.skip("the supervisor knows x86-64's system calls only")
        self.scratch, self.decide, self.listens = str(cudactl.scratch), decide, False
        ours, theirs = socket.socketpair()
        self.thread = threading.Thread(target=self.serve, args=(ours,), daemon=True)
        self.thread.start()
        with theirs:
            self.process = cudactl.start(
                *arguments, preexec_fn=lambda: filter_calls(theirs), **options
            )

    def wait(self):
        stdout, stderr = self.process.communicate(timeout=600)
        self.thread.join()
        if not self.listens:
            pytest.skip("this needs seccomp's user notification")
        return subprocess.CompletedProcess([], self.process.returncode, stdout, stderr)

    def serve(self, channel):
        with channel:
            message, listeners, *_ = socket.recv_fds(channel, 4, 1)
        for listener in listeners:
            self.listens = True
            process = os.pidfd_open(struct.unpack("i", message)[0])
            events = select.poll()
            events.register(listener, select.POLLIN)
            events.register(process, select.POLLIN)
            try:
                while dict(events.poll()).get(listener, 0) & select.POLLIN:
                    self.answer(listener, process)
            finally:
                os.close(listener)
                os.close(process)

    def answer(self, listener, process):
        try:
            request = fcntl.ioctl(listener, RECEIVE, bytes(80))
        except OSError:  # the thread was killed meanwhile
            return
        key, thread, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", request)
        try:
            call = describe(thread, number, arguments)
            is_ours = call.path.startswith(self.scratch)
            is_ours = is_ours and os.readlink(f"/proc/{thread}/exe") == str(PROGRAM)
        except OSError:  # a bad descriptor, which is the kernel's to refuse
            is_ours = False
        verdict = self.decide(call) if is_ours else None
        try:
            if verdict == KILL:
                return signal.pidfd_send_signal(process, signal.SIGKILL)
            if verdict == SHORT:
                reply = (*write_half(process, thread, call), 0)
            else:
                reply = (0, -verdict, 0) if verdict else (0, 0, CONTINUE)
            fcntl.ioctl(listener, SEND, struct.pack("QqiI", key, *reply))
        except OSError:
            pass


def supervise(cudactl, arguments, decide, **options):
    return Supervised(cudactl, arguments, decide, **options).wait()


def trace(cudactl, arguments):
    """The calls of a command that succeeds."""
    calls = []
    result = supervise(cudactl, arguments, calls.append)
    assert result.returncode == 0, result.stderr
    return calls
