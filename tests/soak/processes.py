"""What /proc says of the processes that the soak has started."""

import ctypes
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

PATIENCE = 60  # seconds, enough for a machine that is very busy
PR_SET_CHILD_SUBREAPER = 36


class Failure(Exception):
    pass


def await_that(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"waited in vain until {what}")
        time.sleep(0.002)


def read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""


def status(tid: int) -> dict[str, str]:
    fields = (line.partition(":") for line in read(tid, "status").splitlines())
    return {name: value.strip() for name, _, value in fields}


def threads(pid: int) -> list[int]:
    try:
        return sorted(int(name) for name in os.listdir(f"/proc/{pid}/task"))
    except (FileNotFoundError, ProcessLookupError):
        return []


def children(pid: int) -> list[int]:
    lists = (read(pid, f"task/{tid}/children") for tid in threads(pid))
    return sorted(int(child) for listed in lists for child in listed.split())


def family(pid: int) -> list[int]:
    return [pid] + [member for child in children(pid) for member in family(child)]


def has_ended(pid: int) -> bool:
    return all(status(tid).get("State", "X")[0] in "ZX" for tid in threads(pid))


def is_traced(pid: int) -> bool:
    return any(status(tid).get("TracerPid", "0") != "0" for tid in threads(pid))


def has_agent(pid: int) -> bool:
    return "memfd:trace" in read(pid, "maps")


def open_files(pid: int) -> list[str]:
    names = []
    with suppress(OSError):  # the process may end meanwhile, or close a descriptor
        for fd in os.listdir(f"/proc/{pid}/fd"):
            with suppress(OSError):
                names.append(os.readlink(f"/proc/{pid}/fd/{fd}"))
    return names


def describe(pid: int) -> str:
    states = (f"{status(tid).get('State')} in {read(tid, 'wchan')}" for tid in threads(pid))
    return f"{pid} {read(pid, 'comm').strip()}: {', '.join(states)}"


def signal_settings(pid: int) -> list[str]:
    """Its actions, and the mask of each thread."""
    fields = [(pid, "SigIgn"), (pid, "SigCgt")] + [(tid, "SigBlk") for tid in threads(pid)]
    return [f"{name} {status(tid).get(name)}" for tid, name in fields]


def traces_left(pid: int) -> list[str]:
    """The descriptors and mappings that are a tracer's, and code that is not as in its file."""
    found = [name for name in open_files(pid) if "memfd:trace" in name]
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in read(pid, "maps").splitlines():
            span, permissions, offset, _, inode, *name = line.split(maxsplit=5)
            start, end = (int(address, 16) for address in span.split("-"))
            if "memfd:trace" in line or ("x" in permissions and not name):
                found.append(line)
            elif "x" in permissions and inode != "0":
                with open(name[0], "rb") as file:
                    code = os.pread(file.fileno(), end - start, int(offset, 16))
                if os.pread(memory.fileno(), len(code), start) != code:
                    found.append(line)
    return found


def adopt_orphans() -> None:
    """So that nothing which trace leaves behind gets out of sight."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def reap(pid: int) -> int:
    """Returns its exit status, or minus its signal."""
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def kill_descendants() -> None:
    while members := family(os.getpid())[1:]:
        for pid in members:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            os.wait()
