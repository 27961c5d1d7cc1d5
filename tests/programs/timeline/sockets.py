"""sockets.py SCENE: uses sockets on loopback in one way, and prints the port."""

import contextlib
import os
import select
import socket
import struct
import sys
import time

server = socket.create_server(("127.0.0.1", 0), backlog=0)
address = server.getsockname()
print(address[1], flush=True)


def begin_connecting() -> socket.socket:
    client = socket.socket()
    client.setblocking(False)
    client.connect_ex(address)
    return client


def learn_outcome(client: socket.socket) -> None:
    select.select([], [client], [])
    client.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)


def exchange() -> None:
    """A copy and a child keep the connection open after its first close."""
    client = socket.create_connection(address)
    accepted = server.accept()[0]
    copy = client.dup()
    client.close()
    if os.fork() == 0:
        copy.sendall(b"ping")
        os._exit(0)
    os.wait()
    accepted.recv(100, socket.MSG_PEEK)
    accepted.sendall(accepted.recv(100) * 3)
    copy.recv(100)


def late_look() -> None:
    client = begin_connecting()
    time.sleep(0.5)
    learn_outcome(client)


def full_backlog() -> None:
    """The kernel drops the second SYN, and sends it again after a second."""
    with socket.create_connection(address):
        select.select([server], [], [])
        client = begin_connecting()
        server.accept()
        select.select([], [client], [])
        time.sleep(1)
        learn_outcome(client)


def give_up() -> None:
    with socket.create_connection(address):
        select.select([server], [], [])
        begin_connecting().close()


def refusals() -> None:
    with contextlib.suppress(OSError):
        socket.create_server(address)
    server.close()
    socket.socket().connect_ex(address)
    learn_outcome(begin_connecting())
    with begin_connecting() as careless:
        select.select([], [careless], [])


def reset() -> None:
    client = socket.create_connection(address)
    with server.accept()[0] as accepted:
        accepted.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    with contextlib.suppress(ConnectionResetError):
        client.recv(1)


def others() -> None:
    with socket.socket(socket.AF_UNIX) as local:
        local.bind("a\x1b[2J.sock")
        local.listen()
        socket.socket(socket.AF_UNIX).connect("a\x1b[2J.sock")
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(address)
        socket.socket(type=socket.SOCK_DGRAM).sendto(b"metric:1|c", address)
        socket.socket(type=socket.SOCK_DGRAM).connect(address)
    first, second = socket.socketpair()
    first.send(b"private")
    second.close()


globals()[sys.argv[1]]()
