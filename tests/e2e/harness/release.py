"""The real chart on a real API server. No kubelet runs its pods, so local processes stand behind its Service."""
import base64
import json
import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Callable, Mapping

from . import objects, web
from .control_plane import ControlPlane
from .objects import Object
from .paths import CHART
from .tools import Result, require, run
from .wait import until
from .webhook import Webhook

NAME = "gpu-preflight"
SECRET = f"/api/v1/namespaces/{NAME}/secrets/{NAME}"
MUTATING = f"/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/{NAME}"
VALIDATING = f"/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/{NAME}"


def _value_flags(values: Object) -> list[str]:
    values = {"image": {"repository": "localhost/gpu-preflight"}, **values}
    return [f"--set-json={key}={json.dumps(value)}" for key, value in values.items()]


def template(kube_version: str = "1.34.0", helm: str = "helm", **values: Any) -> Result:
    return run(require(helm), "template", NAME, CHART, f"--namespace={NAME}", f"--kube-version={kube_version}",
               *_value_flags(values), check=False)


def render(kube_version: str = "1.34.0", helm: str = "helm", **values: Any) -> list[Object]:
    result = template(kube_version, helm, **values)
    assert result.returncode == 0, result.stderr
    return objects.load(result.stdout)


class Release:
    """Installs the chart. Leaving the `with` statement stops the replicas and uninstalls it."""

    def __init__(self, plane: ControlPlane, helm: str = "helm", install: Callable[[str], object] | None = None,
                 **values: Any) -> None:
        """`install` takes Helm's flags for the values, and installs in place of the usual command."""
        self.plane = plane
        self._helm = helm
        self._values = {"service": {"port": web.free_port()}, **values}
        self._replicas = ExitStack()
        if install:
            install(shlex.join(_value_flags(self._values)))
        else:
            self.helm("install", NAME, CHART, "--create-namespace", *_value_flags(self._values))
        service = plane.get(f"/api/v1/namespaces/{NAME}/services/{NAME}")["spec"]
        self.address = f"{service['clusterIP']}:{service['ports'][0]['port']}"
        self.token = plane.account_token(NAME, NAME)
        self.kubeconfig = plane.write_kubeconfig(plane.directory / "account.kubeconfig", {"token": self.token})

    def __enter__(self) -> "Release":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.helm("uninstall", NAME, "--ignore-not-found")
        self.plane.request("DELETE", SECRET)

    def helm(self, *args: str | Path) -> Result:
        return self.plane.helm(*args, f"--namespace={NAME}", program=self._helm)

    def upgrade(self, **values: Any) -> None:
        self.helm("upgrade", NAME, CHART, *_value_flags({**self._values, **values}))

    def spawn(self, *overrides: str | Path, mounted: Mapping[str, Path] | None = None) -> Webhook:
        """A replica with the Deployment's arguments and the chart's account, not yet ready."""
        deployment = self.plane.get(f"/apis/apps/v1/namespaces/{NAME}/deployments/{NAME}")
        command, *args = deployment["spec"]["template"]["spec"]["containers"][0]["args"]
        assert command == "serve"
        for mount, folder in (mounted or {}).items():
            args = [argument.replace(mount, str(folder)) for argument in args]
        replica = Webhook(*args, f"--kubeconfig={self.kubeconfig}", f"--listen={self.address}",
                          "--metrics-listen=127.0.0.1:0", *overrides)
        self._replicas.callback(replica.stop)
        return replica

    def start(self, *overrides: str | Path, mounted: Mapping[str, Path] | None = None) -> Webhook:
        """A replica that the API server is calling."""
        replica = self.spawn(*overrides, mounted=mounted).wait_ready()
        self.wait_called(replica)
        return replica

    def stop(self) -> None:
        self._replicas.close()

    def wait_called(self, *replicas: Webhook) -> None:
        """Until one request reaches both /mutate and /validate, which proves that both bundles are trusted."""
        def reviews() -> float:
            return sum(replica.metric("gpu_preflight_reviews_total") for replica in replicas)

        def both_called() -> bool:
            before = reviews()
            self.plane.dry_run(objects.driver_pod("probe"))
            return reviews() >= before + 2
        until(both_called, "the API server to call the webhook")

    def bundles(self) -> set[str]:
        """The distinct caBundles of all entries, as PEM."""
        entries = self.plane.get(MUTATING)["webhooks"] + self.plane.get(VALIDATING)["webhooks"]
        return {base64.b64decode(entry["clientConfig"].get("caBundle", "")).decode() for entry in entries}

    def secret(self) -> dict[str, str]:
        """Empty while there is none."""
        data = self.plane.request("GET", SECRET).json.get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in data.items()}
