"""Debian's docker-registry on loopback, and the tokens that it accepts."""
import base64
import hashlib
import json
import ssl
import subprocess
import time
import urllib.request
from contextlib import suppress
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from . import pki, web
from .tools import require
from .wait import until

SERVICE = "test-registry"


class Registry:
    """Several may share one `store`. With `tls` it serves HTTPS; with a `realm` it demands a token by `signer`."""

    def __init__(self, store: Path, tls: tuple[Path, Path] | None = None, realm: str = "",
                 signer: Path | None = None) -> None:
        self.address = f"127.0.0.1:{web.free_port()}"
        config: dict[str, Any] = {
            "version": "0.1", "storage": {"filesystem": {"rootdirectory": str(store)}}, "http": {"addr": self.address}}
        if tls:
            config["http"]["tls"] = {"certificate": str(tls[0]), "key": str(tls[1])}
        if realm:
            config["auth"] = {
                "token": {"realm": realm, "service": SERVICE, "issuer": SERVICE, "rootcertbundle": str(signer)}}
        file = store / f"{self.address}.json"
        file.write_text(json.dumps(config))
        self._process = subprocess.Popen([require("docker-registry"), "serve", file], stdout=subprocess.DEVNULL,
                                         stderr=subprocess.DEVNULL)

        def listening() -> bool:
            with suppress(OSError):
                return web.request(self.address, "GET", "/", tls=ssl._create_unverified_context() if tls else None).ok
            return False
        until(listening, "the registry")

    def __enter__(self) -> "Registry":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def push(self, image: str, architectures: tuple[str, ...] = ("amd64",)) -> None:
        """An index of empty images, as `path:tag`. The registry must be open and plain."""
        path, tag = image.split(":")
        base = f"http://{self.address}/v2/{path}"
        entries = []
        for architecture in architectures:
            platform = {"architecture": architecture, "os": "linux"}
            config = _described("config", platform)
            upload = _send("POST", f"{base}/blobs/uploads/").headers["Location"]
            _send("PUT", f"{upload}&digest={config['digest']}", platform, "application/octet-stream")
            manifest = {"schemaVersion": 2, "mediaType": _media_type("manifest"), "config": config, "layers": []}
            entry = _described("manifest", manifest)
            _send("PUT", f"{base}/manifests/{entry['digest']}", manifest, _media_type("manifest"))
            entries.append({**entry, "platform": platform})
        index = {"schemaVersion": 2, "mediaType": _media_type("index"), "manifests": entries}
        _send("PUT", f"{base}/manifests/{tag}", index, _media_type("index"))


def pull_token(signer: pki.Pair, repository: str) -> str:
    """A JWT as the registry's token authentication defines it."""
    certificate = base64.b64encode(signer.certificate.public_bytes(serialization.Encoding.DER)).decode()
    now = int(time.time())
    claims = {"iss": SERVICE, "aud": SERVICE, "nbf": now - 60, "exp": now + 600,
              "access": [{"type": "repository", "name": repository, "actions": ["pull"]}]}
    signed = b".".join(_encode(json.dumps(part).encode()) for part in ({"alg": "ES256", "x5c": [certificate]}, claims))
    halves = utils.decode_dss_signature(signer.key.sign(signed, ec.ECDSA(hashes.SHA256())))
    return (signed + b"." + _encode(b"".join(half.to_bytes(32, "big") for half in halves))).decode()


def _encode(data: bytes) -> bytes:
    return base64.urlsafe_b64encode(data).rstrip(b"=")


def _media_type(kind: str) -> str:
    return f"application/vnd.oci.image.{kind}.v1+json"


def _described(kind: str, content: Any) -> dict[str, Any]:
    data = json.dumps(content).encode()
    return {"mediaType": _media_type(kind), "size": len(data), "digest": "sha256:" + hashlib.sha256(data).hexdigest()}


def _send(method: str, url: str, content: Any = None, media_type: str = "application/json") -> Any:
    request = urllib.request.Request(url, json.dumps(content).encode() if content else b"",
                                     {"Content-Type": media_type}, method=method)
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
