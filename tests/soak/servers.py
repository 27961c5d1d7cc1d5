"""redis-server and nginx on loopback, and clients that check every reply."""

import http.client
import os
import random
import re
import shutil
import signal
import socket
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import processes
from processes import PATIENCE, Failure, await_that

CLIENTS = 3
REQUESTS_A_CONNECTION = 8

# Too much for one write to a socket.
CONTENT = random.Random(0).randbytes(400_000)


def expect(request: str, reply: object, wanted: object) -> None:
    if reply != wanted:
        raise Failure(f"{request} got {reply!r:.100}, not {wanted!r:.100}")


def some_content(dice: random.Random) -> tuple[int, int]:
    start = dice.randrange(len(CONTENT) // 2)
    return start, len(CONTENT) if dice.random() < 0.1 else start + dice.randint(1, 200)


class Server(ABC):
    name: str
    workers: int
    complaint: str  # matches a line of its log that tells of harm
    functions: str  # a glob of some that it calls often
    variable: str  # an expression for --peek

    def __init__(self, parent: Path) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix=self.name, dir=parent))
        self.directory.chmod(0o755)
        self.log = self.directory / "log"
        self.pid_file = self.directory / "pid"
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port: int = listener.getsockname()[1]
        self.pids: list[int] = []
        self.replies = 0
        self.failures: list[str] = []
        self.is_loaded = False

    @abstractmethod
    def command(self) -> list[str]:
        """Also writes the files that it needs."""

    @abstractmethod
    def converse(self, dice: random.Random) -> None:
        """Makes the requests of one connection."""

    @abstractmethod
    def stir(self) -> None:
        """Has it do something other than serve."""

    def is_up(self) -> bool:
        pid = self.pid_file.read_text() if self.pid_file.exists() else ""
        self.pids = processes.family(int(pid)) if pid.endswith("\n") else []
        with socket.socket() as probe:
            listens = probe.connect_ex(("127.0.0.1", self.port)) == 0 if self.pids else False
        return listens and len(self.pids) == 1 + self.workers

    def be_client(self, dice: random.Random) -> None:
        try:
            while self.is_loaded:
                self.converse(dice)
        except (Failure, OSError, http.client.HTTPException) as error:
            self.failures.append(f"a request failed: {error!r}")

    def await_start(self) -> None:
        await_that(f"{self.name} was up", self.is_up)

    def await_replies(self) -> None:
        goal = self.replies + 2 * CLIENTS
        await_that(f"{self.name} answered", lambda: self.replies >= goal or self.failures)

    def check_record(self) -> None:
        complaints = re.findall(f"^.*(?:{self.complaint}).*$", self.log.read_text(), re.MULTILINE)
        if self.failures or complaints:
            raise Failure("; ".join(self.failures + complaints))

    def is_whole(self, states: str = "RSD") -> bool:
        """It has the processes that it began with, and none is stopped."""
        tids = (tid for pid in self.pids for tid in processes.threads(pid))
        return processes.family(self.pids[0]) == self.pids and all(
            processes.status(tid).get("State", "X")[0] in states for tid in tids
        )

    @contextmanager
    def under_load(self, dice: random.Random) -> Iterator[None]:
        """It must serve before and after, and answer all that it was asked meanwhile."""
        self.is_loaded = True
        clients = [
            threading.Thread(target=self.be_client, args=[random.Random(dice.random())])
            for _ in range(CLIENTS)
        ]
        try:
            for client in clients:
                client.start()
            self.await_replies()
            yield
            self.await_replies()
        finally:
            self.is_loaded = False
        for client in clients:
            client.join()
        self.check_record()
        await_that(f"{self.name} was running with the same processes", self.is_whole)

    def stop(self) -> None:
        os.kill(self.pids[0], signal.SIGTERM)
        await_that(f"{self.name} ended", lambda: processes.has_ended(self.pids[0]))
        self.check_record()
        if self.pid_file.exists():
            raise Failure(f"{self.name} did not shut down in order")
        shutil.rmtree(self.directory)


class Redis(Server):
    name = "redis-server"
    workers = 0
    complaint = "BUG REPORT|terminated by signal|[Ee]rror"
    functions = "*Command"
    variable = "server"

    def command(self) -> list[str]:
        settings = {
            "bind": "127.0.0.1",
            "port": self.port,
            "save": "",
            "dir": self.directory,
            "logfile": self.log,
            "pidfile": self.pid_file,
        }
        return [self.name] + [
            word for name, value in settings.items() for word in (f"--{name}", str(value))
        ]

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE)

    def converse(self, dice: random.Random) -> None:
        key = b"%d" % threading.get_ident()
        with self.connect() as connection, connection.makefile("rb") as replies:
            for count in range(1, REQUESTS_A_CONNECTION + 1):
                start, end = some_content(dice)
                value = b"$%d\r\n%s\r\n" % (end - start, CONTENT[start:end])
                connection.sendall(
                    b"*3\r\n$3\r\nSET\r\n$%d\r\n%s\r\n%s" % (len(key), key, value)
                    + b"GET %s\r\nINCR count%s\r\n" % (key, key)
                )
                wanted = b"+OK\r\n%s:%d\r\n" % (value, count)
                expect("SET, GET and INCR", replies.read(len(wanted)), wanted)
                self.replies += 1

            # Another thread frees what is flushed.
            connection.sendall(b"DEL count%s\r\nSELECT 1\r\nFLUSHDB ASYNC\r\nQUIT\r\n" % key)
            expect("the farewell", replies.read(), b":1\r\n" + 3 * b"+OK\r\n")

    def stir(self) -> None:
        """It forks, to save. The reply is not awaited, since the server may be held."""
        with self.connect() as connection:
            connection.sendall(b"BGSAVE\r\n")


class Nginx(Server):
    name = "nginx"
    workers = 2
    complaint = r"\[(?:error|crit|alert|emerg)\]"
    functions = "ngx_http_*"
    variable = "*ngx_cycle"

    def command(self) -> list[str]:
        (self.directory / "content").write_bytes(CONTENT)
        (self.directory / "content").chmod(0o644)
        temporary = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (self.directory / "nginx.conf").write_text(
            f"""daemon off; pid pid; worker_processes {self.workers};
            events {{}}
            http {{
                access_log off; sendfile on; root .; proxy_max_temp_file_size 0;
                {" ".join(f"{kind}_temp_path temporary;" for kind in temporary)}
                server {{
                    listen 127.0.0.1:{self.port};
                    location /proxied/ {{ proxy_pass http://127.0.0.1:{self.port}/; }}
                }}
            }}"""
        )
        return [self.name, "-e", str(self.log), "-p", str(self.directory), "-c", "nginx.conf"]

    def converse(self, dice: random.Random) -> None:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)) as connection:
            for _ in range(REQUESTS_A_CONNECTION):
                start, end = some_content(dice)
                path = "/proxied/content" if dice.random() < 0.2 else "/content"
                connection.request("GET", path, headers={"Range": f"bytes={start}-{end - 1}"})
                reply = connection.getresponse()
                expect(f"GET {path}", (reply.status, reply.read()), (206, CONTENT[start:end]))
                self.replies += 1

    def stir(self) -> None:
        """Each process reopens its log."""
        os.kill(self.pids[0], signal.SIGUSR1)
