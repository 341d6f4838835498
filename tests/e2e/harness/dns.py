"""A name server on a loopback address that answers every name with 127.0.0.1."""
import os
import socket
import struct
import threading
from contextlib import suppress

from .tools import unavailable


class NameServer:
    def __init__(self) -> None:
        # resolv.conf cannot name a port, so the address is what keeps two runs apart.
        self.address = f"127.53.{os.getpid() // 250 % 250}.{os.getpid() % 250 + 1}"
        self.questions = 0
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        try:
            self._socket.bind((self.address, 53))
        except PermissionError:
            self._socket.close()
            unavailable("port 53 needs root")
        threading.Thread(target=self._serve, daemon=True).start()

    def __enter__(self) -> "NameServer":
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def _serve(self) -> None:
        with suppress(OSError):
            while True:
                query, client = self._socket.recvfrom(512)
                self.questions += 1
                question = query[12:query.index(b"\0", 12) + 5]
                wants_ipv4 = question.endswith(b"\0\1\0\1")
                header = query[:2] + struct.pack(">5H", 0x8180, 1, wants_ipv4, 0, 0)
                answer = struct.pack(">3HIH4B", 0xC00C, 1, 1, 60, 4, 127, 0, 0, 1) if wants_ipv4 else b""
                self._socket.sendto(header + question + answer, client)
