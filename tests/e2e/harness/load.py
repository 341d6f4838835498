"""A keep-alive client that is cheap enough to load a server, and what the kernel says of that server."""
import json
import re
import socket
import ssl
import time
from pathlib import Path

from . import web
from .objects import Object


def framed(path: str, body: Object | bytes) -> bytes:
    content = body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":"), sort_keys=True).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
    return f"{head}\r\n\r\n".encode() + content


class Connection:
    def __init__(self, address: str, tls: ssl.SSLContext) -> None:
        plain = socket.create_connection(web.split(address), 30)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = tls.wrap_socket(plain, server_hostname="127.0.0.1")
        self.closing = False

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def send(self, data: bytes) -> None:
        self.socket.sendall(data)

    def receive(self) -> tuple[int, bytes]:
        """The status and body of one reply."""
        data = self._read()
        while b"\r\n\r\n" not in data:
            data += self._read()
        head, body = data.split(b"\r\n\r\n", 1)
        length = re.search(rb"Content-Length: (\d+)", head)
        assert length, head
        while len(body) < int(length[1]):
            body += self._read()
        self.closing = b"Connection: close" in head
        return int(head[9:12]), body

    def ask(self, request: bytes) -> tuple[int, bytes]:
        self.send(request)
        return self.receive()

    def _read(self) -> bytes:
        if data := self.socket.recv(65536):
            return data
        raise ConnectionError("the server closed the connection")


def ask_all(connections: list[Connection], request: bytes, expected: tuple[int, bytes]) -> None:
    """One request on each connection at once."""
    for connection in connections:
        connection.send(request)
    for connection in connections:
        reply = connection.receive()
        assert reply == expected, reply


def memory_mib(pid: int, field: str = "VmHWM") -> float:
    """The peak resident size, or with VmRSS the present one."""
    line, = (line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) / 1024


def cpu_seconds(pid: int) -> float:
    """User and system time of all threads. This is the clock of clock_getcpuclockid(3), which Python lacks."""
    return time.clock_gettime(~pid << 3 | 2)
