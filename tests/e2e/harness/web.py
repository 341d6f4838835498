"""One HTTP request, straight to an address and never through a proxy."""
import http.client
import json
import socket
import ssl
from dataclasses import dataclass
from typing import Any, Mapping


@dataclass
class Reply:
    status: int
    text: str
    warnings: list[str]

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def json(self) -> Any:
        return json.loads(self.text)


def request(address: str, method: str, path: str, body: bytes | None = None, tls: ssl.SSLContext | None = None,
            headers: Mapping[str, str] | None = None) -> Reply:
    connection = (http.client.HTTPSConnection(address, timeout=30, context=tls) if tls
                  else http.client.HTTPConnection(address, timeout=30))
    try:
        connection.request(method, path, body, {"Content-Type": "application/json", **(headers or {})})
        response = connection.getresponse()
        # A Kubernetes warning header is `299 - "text"`.
        warnings = [json.loads(line.split(" ", 2)[2]) for line in response.headers.get_all("Warning") or []]
        return Reply(response.status, response.read().decode(), warnings)
    finally:
        connection.close()


def split(address: str) -> tuple[str, int]:
    host, port = address.rsplit(":", 1)
    return host.strip("[]"), int(port)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
