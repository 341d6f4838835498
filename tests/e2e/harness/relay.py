"""A loopback TCP relay: a Service in front of several replicas, or a network that goes silent."""
import itertools
import select
import socket
import threading
from contextlib import suppress
from typing import Callable

from . import web


class Relay:
    def __init__(self, *targets: str, listen: str = "127.0.0.1:0") -> None:
        self._targets = itertools.cycle(targets)
        self._listener = socket.create_server(web.split(listen))
        self._sockets: list[socket.socket] = []
        self._silent: set[socket.socket] = set()
        self._open = threading.Event()
        self._open.set()
        self.address = "{}:{}".format(*self._listener.getsockname())
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> "Relay":
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.resume()
        self.disconnect()

    def silence(self) -> None:
        """The present connections stay open but carry nothing more. New ones work."""
        self._silent.update(self._sockets)

    def disconnect(self) -> None:
        for connection in list(self._sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def suspend(self) -> None:
        """Ends the present connections, and holds new ones until resume()."""
        self._open.clear()
        self.disconnect()

    def resume(self) -> None:
        self._open.set()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._carry, args=(client, next(self._targets)), daemon=True).start()

    def _carry(self, client: socket.socket, target: str) -> None:
        self._open.wait()
        with suppress(OSError), client, socket.create_connection(web.split(target)) as server:
            self._sockets.append(client)
            pump(client, server, lambda: client not in self._silent)


def pump(client: socket.socket, server: socket.socket, carrying: Callable[[], bool] = lambda: True) -> None:
    """Copies both ways until one end closes."""
    peer = {client: server, server: client}
    for end in peer:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while True:
        for source in select.select(list(peer), [], [])[0]:
            if not (data := source.recv(65536)):
                return
            if carrying():
                peer[source].sendall(data)
