"""resolver.py COMMAND...: runs a command while answering DNS on 127.0.0.1, over UDP and TCP."""

import socket
import struct
import subprocess
import sys
import threading
import time

A, CNAME = 1, 5
NXDOMAIN, TRUNCATED = 0x0003, 0x0200
SAME_NAME = b"\xc0\x0c"


def encode(name: bytes) -> bytes:
    return b"".join(bytes([len(label)]) + label for label in name.split(b".")) + b"\0"


def record(owner: bytes, kind: int, data: bytes) -> bytes:
    return owner + struct.pack("!HHIH", kind, 1, 60, len(data)) + data


def respond(query: bytes, is_stream: bool) -> bytes | None:
    end = query.index(b"\0", 12) + 1
    name, kind = query[12:end], query[end + 1]
    loopback = socket.inet_aton("127.0.0.1")
    flags, answers = 0, []
    if name == encode(b"mute.test"):
        return None
    if name == encode(b"slow.test"):
        time.sleep(0.2)
    if name == encode(b"missing.test"):
        flags = NXDOMAIN
    elif name == encode(b"big.test") and not is_stream:
        flags = TRUNCATED
    elif name == encode(b"alias.test") and kind == A:
        target = encode(b'a"\x1b[2J.test')
        answers = [record(SAME_NAME, CNAME, target), record(target, A, loopback)]
    elif kind == A:
        answers = [record(SAME_NAME, A, loopback)]
    header = query[:2] + struct.pack("!5H", 0x8180 | flags, 1, len(answers), 0, 0)
    return header + query[12:end + 4] + b"".join(answers)


def serve_datagrams(server: socket.socket) -> None:
    while True:
        query, client = server.recvfrom(512)
        if response := respond(query, is_stream=False):
            server.sendto(response, client)


def serve_streams(server: socket.socket) -> None:
    while True:
        with server.accept()[0] as client:
            while size := client.recv(2):
                response = respond(client.recv(int.from_bytes(size, "big")), is_stream=True) or b""
                client.sendall(len(response).to_bytes(2, "big") + response)


for port in 53, 8600:
    datagrams = socket.socket(type=socket.SOCK_DGRAM)
    datagrams.bind(("127.0.0.1", port))
    threading.Thread(target=serve_datagrams, args=[datagrams], daemon=True).start()
streams = socket.create_server(("127.0.0.1", 53))
threading.Thread(target=serve_streams, args=[streams], daemon=True).start()
sys.exit(subprocess.call(sys.argv[1:]))
