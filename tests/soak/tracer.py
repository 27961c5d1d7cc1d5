"""One run of trace on a terminal of its own, with its output in a pipe, and the ways to end it."""

import os
import select
import signal
import subprocess
import threading
from collections.abc import Callable

import processes

KEPT_OUTPUT = 1500


class Tracer:
    def __init__(self, command: list[str]) -> None:
        keyboard, terminal = os.openpty()
        self.keyboard = open(keyboard, "wb", buffering=0)
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command],
            stdin=terminal,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        os.close(terminal)
        assert self.process.stdout
        self.pipe = self.process.stdout
        self.last_output = b""
        self.is_reading = True
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()
        processes.await_that("trace started", self.has_started)

    def has_started(self) -> bool:
        return self.has_ended() or processes.read(self.process.pid, "comm").endswith("trace\n")

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def is_sampling(self) -> bool:
        members = processes.family(self.process.pid)
        return any("perf_event" in name for pid in members for name in processes.open_files(pid))

    def read(self) -> None:
        while self.is_reading:
            if select.select([self.pipe], [], [], 0.01)[0]:
                output = os.read(self.pipe.fileno(), 1 << 16)
                self.last_output = (self.last_output + output)[-KEPT_OUTPUT:]
                self.is_reading &= output != b""

    def stop_reading(self) -> None:
        self.is_reading = False
        self.reader.join()

    def close_pipe(self) -> None:
        self.stop_reading()
        self.pipe.close()

    def press_ctrl_c(self) -> None:
        if not self.has_ended():
            self.keyboard.write(b"\x03")

    def hang_up(self) -> None:
        self.keyboard.close()

    def kill(self) -> None:
        self.process.kill()

    def kill_group(self) -> None:
        if not self.has_ended():
            os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.close_pipe()
        self.hang_up()


# What is done to the pipe, what is done a moment later, and the signals that trace may die of.
Action = Callable[[Tracer], None]
ENDINGS: dict[str, tuple[Action | None, Action, list[int]]] = {
    "Ctrl-C": (None, Tracer.press_ctrl_c, [signal.SIGINT]),
    "hang-up": (None, Tracer.hang_up, [signal.SIGHUP]),
    "SIGKILL": (None, Tracer.kill, [signal.SIGKILL]),
    "SIGKILL of the group": (None, Tracer.kill_group, [signal.SIGKILL]),
    "closed pipe": (Tracer.close_pipe, Tracer.press_ctrl_c, [signal.SIGPIPE, signal.SIGINT]),
    "full pipe and SIGKILL": (Tracer.stop_reading, Tracer.kill, [signal.SIGKILL]),
}
