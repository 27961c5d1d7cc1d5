"""Traces redis-server and nginx under load, in every mode, and ends each trace rudely at a random
moment. No request may fail, no server may die, stop or keep anything of ours, and no process of
ours may stay behind."""

import argparse
import functools
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import processes
from modes import MODES, Mode
from processes import Failure, await_that
from servers import Nginx, Redis, Server
from tracer import ENDINGS, Tracer

SERVERS: dict[str, type[Server]] = {"redis": Redis, "nginx": Nginx}
TRACE = Path(os.environ["BUILD"]).resolve() / "trace"
COLLECTOR = Path(__file__).resolve().parent.parent / "programs/timeline/collector.py"


@dataclass
class Round:
    mode: Mode
    server: str
    launches: bool
    ending: str
    awaits_hold: bool  # otherwise the end may come while trace is starting
    dice: random.Random

    def __str__(self) -> str:
        way = "launching" if self.launches else "attached to"
        return f"{self.mode.command}, {way} {self.server}, {self.ending}"

    def pause(self) -> None:
        time.sleep(0.3 * self.dice.random() ** 3)


def plan_round(number: int, modes: list[Mode], options: argparse.Namespace) -> Round:
    """Each lap has every mode once on every server."""
    cases = [(mode, server) for mode in modes for server in options.server or SERVERS]
    lap, place = divmod(number, len(cases))
    random.Random(f"{options.seed} lap {lap}").shuffle(cases)
    mode, server = cases[place]
    dice = random.Random(f"{options.seed} round {number}")
    launches = mode.launches and not options.attached and dice.random() < 0.25
    launches |= not mode.attaches
    return Round(mode, server, launches, dice.choice(list(ENDINGS)), dice.random() < 0.8, dice)


class Soak:
    """What lasts from round to round: the collector, and the servers that are attached to."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.servers: dict[str, Server] = {}
        self.signal_settings: dict[int, list[str]] = {}
        self.helpers: list[subprocess.Popen[bytes]] = []
        self.tracer: Tracer | None = None
        self.replies = 0
        for name in "trace", "ltrace":
            (directory / name).symlink_to(TRACE)

    def start_helper(self, command: list[str]) -> None:
        self.helpers.append(
            subprocess.Popen(
                command, cwd=self.directory, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
        )

    def collector_url(self) -> str:
        port = self.directory / "port"
        if not port.exists():
            self.start_helper([sys.executable, str(COLLECTOR), "200"])
            await_that("the collector was up", lambda: port.exists() and port.read_text())
        return f"http://127.0.0.1:{int(port.read_text())}"

    def running_server(self, name: str) -> Server:
        if name not in self.servers:
            server = self.servers[name] = SERVERS[name](self.directory)
            self.start_helper(server.command())
            server.await_start()
            server.converse(random.Random(0))
            await_that(f"{name} was idle", lambda: server.is_whole(states="S"))
            self.signal_settings |= {pid: processes.signal_settings(pid) for pid in server.pids}
        return self.servers[name]

    def start_tracer(self, mode: Mode, server: Server, target: list[str]) -> Tracer:
        output = self.directory / "output"
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir()
        name, *words = mode.command.format(
            output=output / "file",
            functions=server.functions,
            variable=server.variable,
            collector=self.collector_url() if "{collector}" in mode.command else "",
        ).split()
        self.tracer = Tracer([str(self.directory / name), *words, *target])
        return self.tracer

    def check_exit(self, tracer: Tracer, ending: str) -> None:
        """Of trace, and of whatever it has left to us."""
        await_that("trace ended", tracer.has_ended)
        if -tracer.process.returncode not in [0, *ENDINGS[ending][2]]:
            raise Failure(f"trace ended with status {tracer.process.returncode}")
        helpers = {helper.pid for helper in self.helpers}
        while orphans := set(processes.children(os.getpid())) - helpers:
            orphan = orphans.pop()
            await_that("nothing of ours was left", lambda: processes.has_ended(orphan))
            name, status = processes.read(orphan, "comm").strip(), processes.reap(orphan)
            if -status not in [0, -1, *ENDINGS[ending][2]]:
                raise Failure(f"{name} ended with status {status}")

    def play_attached(self, round: Round) -> None:
        server = self.running_server(round.server)
        pids = [round.dice.choice(server.pids)] if round.mode.is_one_look else server.pids
        with server.under_load(round.dice):
            time.sleep(0.02 * round.dice.random())
            tracer = self.start_tracer(round.mode, server, [f"-p{pid}" for pid in pids])
            if round.awaits_hold:
                await_that("trace took hold", lambda: has_hold(tracer, round.mode, pids))
            end_rudely(tracer, round, server)
            self.check_exit(tracer, round.ending)
            for pid in server.pids:
                if processes.is_traced(pid) or processes.traces_left(pid):
                    raise Failure(f"{pid} is traced, or has {processes.traces_left(pid)}")
        for pid in server.pids:
            before = self.signal_settings[pid]
            await_that(f"{pid} had {before}", lambda: processes.signal_settings(pid) == before)

    def play_launched(self, round: Round) -> None:
        """The server takes a session of its own, out of reach of what is meant for trace."""
        server = SERVERS[round.server](self.directory)
        tracer = self.start_tracer(round.mode, server, ["setsid", *server.command()])
        server.await_start()
        with server.under_load(round.dice):
            end_rudely(tracer, round, server)
            if "--heap-check" not in round.mode.command:  # its allocator stays for good
                await_that(
                    "the server's code and mappings were its own",
                    lambda: not any(map(processes.traces_left, server.pids)),
                )
        server.stop()
        self.check_exit(tracer, round.ending)
        self.replies += server.replies

    def play(self, round: Round) -> None:
        (self.play_launched if round.launches else self.play_attached)(round)
        assert self.tracer
        self.tracer.close()
        self.tracer = None

    def finish(self) -> None:
        for server in self.servers.values():
            server.stop()
            self.replies += server.replies

    def describe(self) -> str:
        lines = [processes.describe(pid) for pid in processes.family(os.getpid())[1:]]
        if self.tracer:
            lines += ["The end of its output:", self.tracer.last_output.decode(errors="replace")]
        return "\n".join(lines)


def has_hold(tracer: Tracer, mode: Mode, pids: list[int]) -> bool:
    if "--fast" in mode.command:
        return tracer.has_ended() or any(map(processes.has_agent, pids))
    return tracer.has_ended() or any(map(processes.is_traced, pids)) or tracer.is_sampling()


def end_rudely(tracer: Tracer, round: Round, server: Server) -> None:
    first, last, _ = ENDINGS[round.ending]
    if round.dice.random() < 0.5:
        round.pause()
        server.stir()
    if first:
        first(tracer)
    if not round.mode.is_one_look or round.dice.random() < 0.5:
        round.pause()
    if first == Tracer.close_pipe and round.mode.streams and not round.launches:
        await_that("trace noticed the closed pipe", tracer.has_ended)
    last(tracer)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/soak/run", description=__doc__)
    parser.add_argument("rounds", type=int, nargs="?", default=500, help="500 by default")
    parser.add_argument("seed", type=int, nargs="?", default=random.randrange(10**6))
    parser.add_argument("--first", type=int, default=0, help="the number of the first round")
    parser.add_argument("--mode", default="", help="only the modes that match this pattern")
    parser.add_argument("--server", choices=SERVERS, action="append", help="only this server")
    parser.add_argument("--attached", action="store_true", help="launch nothing")
    parser.add_argument("--seconds", type=float, default=3600, help="begin no round after this")
    parser.add_argument("--verbose", action="store_true", help="name each round")
    return parser.parse_args()


@functools.cache
def is_refused(option: str) -> bool:
    """Not every machine has what --fast and the profiles need."""
    command = [str(TRACE), option, "-o", os.devnull, *"dd if=/dev/zero count=200".split()]
    trial = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    refusal = re.search("cannot profile.*|--fast.*", trial.stderr)
    if refusal:
        print(f"skipping {option}: {refusal[0]}")
    return refusal is not None


def choose_modes(options: argparse.Namespace) -> list[Mode]:
    return [
        mode
        for mode in MODES
        if re.search(options.mode, mode.command)
        and (mode.attaches or not options.attached)
        and not any(map(is_refused, re.findall(r"--fast|--profile\S*", mode.command)))
    ]


def replay_command(number: int, options: argparse.Namespace) -> str:
    words = ["tests/soak/run", "1", str(options.seed), f"--first={number}"]
    words += [f"--mode={options.mode}"] if options.mode else []
    words += [f"--server={name}" for name in options.server or []]
    return shlex.join(words + ["--attached"] * options.attached)


def play_rounds(soak: Soak, modes: list[Mode], options: argparse.Namespace) -> bool:
    """Stops at the first failure."""
    began, played = time.monotonic(), 0
    while played < options.rounds and time.monotonic() - began < options.seconds:
        number = options.first + played
        round = plan_round(number, modes, options)
        if options.verbose:
            print(f"{time.monotonic() - began:6.1f} s  round {number}: {round}", flush=True)
        try:
            soak.play(round)
        except (Failure, OSError) as failure:
            print(f"FAILED: round {number}: {round}", failure, soak.describe(), sep="\n")
            print(f"To play it again: {replay_command(number, options)}")
            return False
        played += 1
    soak.finish()
    print(
        f"{played} rounds from seed {options.seed} in {time.monotonic() - began:.0f} s:",
        f"{soak.replies} replies were checked, and no harm was done",
    )
    return True


def main() -> int:
    options = parse_options()
    missing = [name for name in (str(TRACE), Redis.name, Nginx.name) if not shutil.which(name)]
    if missing:
        sys.exit(f"The soak needs {' and '.join(missing)}; scripts/test gets them.")
    modes = choose_modes(options)
    if not modes:
        sys.exit(f"No mode that works here matches {options.mode!r}.")
    # In a background job these may be ignored, which trace would inherit. A handler is not.
    for ending in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
        signal.signal(ending, lambda *_: sys.exit(1))
    processes.adopt_orphans()
    with tempfile.TemporaryDirectory(prefix="soak") as directory:
        os.chmod(directory, 0o755)  # the workers of root's nginx are nobody's
        try:
            return 0 if play_rounds(Soak(Path(directory)), modes, options) else 1
        finally:
            processes.kill_descendants()


if __name__ == "__main__":
    sys.exit(main())
