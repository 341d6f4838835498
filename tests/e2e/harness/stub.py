"""Small HTTP servers on loopback: one that answers as it is told, and a CONNECT proxy."""
import json
import socket
import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Callable

from . import web
from .relay import pump


@dataclass
class Asked:
    path: str
    authorization: str


@dataclass
class Answer:
    status: int
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)


class Stub:
    """GET is answered by `respond`. CONNECT goes to `tunnel_to`, whatever host was named."""

    def __init__(self, respond: Callable[[Asked], Answer] = lambda _: Answer(404), tunnel_to: str = "",
                 tls: tuple[Path, Path] | None = None) -> None:
        self.asked: list[Asked] = []
        seen = self.asked

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                asked = Asked(self.path, self.headers.get("Authorization", ""))
                seen.append(asked)
                answer = respond(asked)
                body = b"" if answer.body is None else json.dumps(answer.body).encode()
                with suppress(OSError):
                    self.send_response(answer.status)
                    for name, value in {"Content-Length": str(len(body)), **answer.headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            def do_CONNECT(self) -> None:
                seen.append(Asked(self.path, self.headers.get("Proxy-Authorization", "")))
                with suppress(OSError), socket.create_connection(web.split(tunnel_to)) as server:
                    self.send_response(200)
                    self.end_headers()
                    pump(self.connection, server)

            def log_message(self, *_: Any, **__: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket.listen(128)
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http{'s' if tls else ''}://{self.address}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self) -> "Stub":
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
