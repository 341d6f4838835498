"""A `gpu-preflight serve` process."""
import json
import os
import re
import ssl
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Mapping

from . import web
from .load import Connection
from .objects import Object, review
from .paths import binary
from .wait import until


class Webhook:
    """Starts at once, on free loopback ports unless `args` say otherwise. `with` waits until it is ready."""

    def __init__(self, *args: str | Path, env: Mapping[str, str] | None = None, program: Path | None = None) -> None:
        command: list[str | Path] = [
            program or binary(), "serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0", "--shutdown-delay=0",
            *args]
        self._directory = tempfile.TemporaryDirectory(prefix="gpu-preflight-")
        self._stdout, self._stderr = (Path(self._directory.name, name) for name in ("stdout", "stderr"))
        isolated = {**os.environ, "KUBECONFIG": os.devnull, "KUBERNETES_SERVICE_HOST": "", **(env or {})}
        with self._stdout.open("w") as stdout, self._stderr.open("w") as stderr:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr,
                                            env=isolated, cwd=self._directory.name)

    def __enter__(self) -> "Webhook":
        try:
            return self.wait_ready()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_: object) -> None:
        self.stop()

    def wait_ready(self) -> "Webhook":
        until(self.ready, "the webhook to be ready")
        return self

    def stop(self) -> None:
        """Kills it and prints its log, which pytest shows for a failed test."""
        self.process.kill()
        self.process.wait()
        if self._stderr.exists():
            print(self.stderr[-4000:])
        self._directory.cleanup()

    @property
    def stdout(self) -> str:
        return self._stdout.read_text()

    @property
    def stderr(self) -> str:
        return self._stderr.read_text()

    def log(self, event: str | None = None) -> list[Object]:
        complete = self.stderr.split("\n")[:-1]
        return [entry for entry in map(json.loads, complete) if event in (None, entry.get("event"))]

    @property
    def address(self) -> str:
        return self._listening("address")

    @property
    def metrics_address(self) -> str:
        return self._listening("metrics")

    def _listening(self, field: str) -> str:
        def announced() -> list[Object]:
            assert self.process.poll() is None, f"serve exited with {self.process.returncode}:\n{self.stderr}"
            return self.log("listening")
        return str(until(announced, "the webhook to listen")[0][field])

    def connect(self) -> Connection:
        return Connection(self.address, self.tls())

    def alive(self) -> bool:
        return web.request(self.metrics_address, "GET", "/healthz").ok

    def ready(self) -> bool:
        return web.request(self.metrics_address, "GET", "/readyz").ok

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the series that have these labels."""
        text = web.request(self.metrics_address, "GET", "/metrics").text
        series = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", text, re.MULTILINE)
        return sum(float(value) for found, value in series
                   if all(f'{label}="{wanted}"' in found for label, wanted in labels.items()))

    def tls(self, ca: str | None = None) -> ssl.SSLContext:
        """Trusts `ca`, else the CA that was printed. With neither, the certificate is not checked."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if trusted := ca or self.stdout:
            context.load_verify_locations(cadata=trusted)
        else:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        return context

    def post(self, path: str, body: Object | bytes, tls: ssl.SSLContext | None = None) -> web.Reply:
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        return web.request(self.address, "POST", path, content, tls or self.tls())

    def validate(self, subject: Object, old: Object | None = None) -> Any:
        """The `response` of the AdmissionReview."""
        return self._response("/validate", review(subject, old))

    def mutate(self, subject: Object, old: Object | None = None) -> Any:
        return self._response("/mutate", review(subject, old))

    def _response(self, path: str, body: Object) -> Any:
        reply = self.post(path, body)
        assert reply.ok, reply.text
        return reply.json["response"]
