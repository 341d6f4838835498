"""A throwaway etcd and API server, run by scripts/control-plane."""
import json
import os
import ssl
from pathlib import Path
from typing import Any

import yaml

from . import pki, web
from .objects import Object, load, namespace, plural
from .paths import EXAMPLES, ROOT, SCRIPTS
from .tools import Result, require, run
from .wait import until

POLICIES = "/apis/nvidia.com/v1/clusterpolicies"
DRIVERS = "/apis/nvidia.com/v1alpha1/nvidiadrivers"
GPU_CLUSTERS = "/apis/nvidia.com/v1alpha1/gpuclusters"
NODES = "/api/v1/nodes"
RUNTIME_CLASSES = "/apis/node.k8s.io/v1/runtimeclasses"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


def collection_of(subject: Object) -> str:
    version, space = subject["apiVersion"], subject["metadata"].get("namespace")
    prefix = "/api/v1" if version == "v1" else f"/apis/{version}"
    return prefix + (f"/namespaces/{space}/" if space else "/") + plural(subject["kind"])


def path_of(subject: Object) -> str:
    return f"{collection_of(subject)}/{subject['metadata']['name']}"


class ControlPlane:
    """Use it in a `with` statement. REST calls are much faster than kubectl, so set-up uses them."""

    def __init__(self, directory: Path,  apiserver: str = "kube-apiserver") -> None:
        for tool in ("etcd", "kubectl", "openssl"):
            require(tool)
        self.directory = directory
        self.kubeconfig = directory / "kubeconfig"
        self.ca_file = directory / "pki" / "apiserver.crt"
        self.env = {"KUBECONFIG": str(self.kubeconfig), "KUBECACHEDIR": str(directory / "cache"),
                    "PATH": f"{ROOT / '.tools' / 'bin'}:{os.environ['PATH']}", "HELM_NAMESPACE": "default",
                    **{f"HELM_{home}_HOME": str(directory / "helm") for home in ("CACHE", "CONFIG", "DATA")}}
        directory.mkdir(exist_ok=True)
        self._clients = pki.issue("clients")
        self._clients.write(directory, "clients")
        run(SCRIPTS / "control-plane", "up", directory, env={"KUBE_APISERVER": require(apiserver)})
        config = yaml.safe_load(self.kubeconfig.read_text())
        self.address: str = config["clusters"][0]["cluster"]["server"].removeprefix("https://")
        self.token: str = config["users"][0]["user"]["token"]
        self._tls = ssl.create_default_context(cafile=self.ca_file)

    def __enter__(self) -> "ControlPlane":
        return self

    def __exit__(self, *_: object) -> None:
        run(SCRIPTS / "control-plane", "down", self.directory)

    def stop_apiserver(self) -> None:
        run(SCRIPTS / "control-plane", "stop", self.directory)

    def start_apiserver(self) -> None:
        run(SCRIPTS / "control-plane", "start", self.directory)

    def restart_apiserver(self) -> None:
        self.stop_apiserver()
        self.start_apiserver()

    def kubectl(self, *args: str | Path, stdin: str = "", check: bool = True) -> Result:
        return run(require("kubectl"), *args, stdin=stdin, check=check, env=self.env)

    def apply(self, subject: Object, *flags: str, check: bool = True) -> Result:
        return self.kubectl("apply", "-f", "-", *flags, stdin=json.dumps(subject), check=check)

    def helm(self, *args: str | Path, program: str = "helm", check: bool = True) -> Result:
        return run(require(program), *args, check=check, env=self.env)

    def request(self, method: str, path: str, body: Any = None, token: str | None = None) -> web.Reply:
        """A PATCH is a JSON Patch if the body is a list, else a merge patch."""
        headers = {"Authorization": f"Bearer {token or self.token}"}
        if method == "PATCH":
            headers["Content-Type"] = f"application/{'json' if isinstance(body, list) else 'merge'}-patch+json"
        content = None if body is None else json.dumps(body).encode()
        return web.request(self.address, method, path, content, self._tls, headers)

    def call(self, method: str, path: str, body: Any = None) -> Any:
        reply = self.request(method, path, body)
        assert reply.ok, f"{method} {path}: {reply.text}"
        return reply.json

    def get(self, path: str) -> Any:
        return self.call("GET", path)

    def create(self, subject: Object) -> Any:
        return self.call("POST", collection_of(subject), subject)

    def dry_run(self, subject: Object) -> web.Reply:
        return self.request("POST", collection_of(subject) + "?dryRun=All", subject)

    def install_crds(self, source: Path = EXAMPLES / "crds" / "nvidia.yaml") -> None:
        for crd in load(source.read_text()):
            if not self.request("GET", path_of(crd)).ok:
                self.create(crd)
            spec = crd["spec"]
            served = f"/apis/{spec['group']}/{spec['versions'][0]['name']}/{spec['names']['plural']}"
            until(lambda: self.request("GET", served).ok, served)

    def clear(self) -> None:
        """Deletes the policies, RuntimeClasses and Nodes, so that tests can share a control plane."""
        for path in (POLICIES, DRIVERS, GPU_CLUSTERS, RUNTIME_CLASSES, NODES):
            self.request("DELETE", path)

    def account_token(self, space: str, name: str) -> str:
        asked = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}}
        path = f"/api/v1/namespaces/{space}/serviceaccounts/{name}/token"
        return str(self.call("POST", path, asked)["status"]["token"])

    def write_kubeconfig(self, path: Path, user: Object, address: str | None = None) -> Path:
        """A kubeconfig for another user, or by way of another address."""
        config = yaml.safe_load(self.kubeconfig.read_text())
        config["users"][0]["user"] = user
        config["clusters"][0]["cluster"]["server"] = f"https://{address or self.address}"
        path.write_text(yaml.safe_dump(config))
        return path

    def limited_kubeconfig(self, path: Path, user: str, resources: str) -> Path:
        """For a user who may only list these."""
        self.kubectl("create", "clusterrole", user, "--verb=list", f"--resource={resources}")
        self.kubectl("create", "clusterrolebinding", user, f"--clusterrole={user}", f"--user={user}")
        return self.write_kubeconfig(path, {"token": self.token, "as": user})

    def client_certificate(self) -> pki.Pair:
        """For an administrator."""
        self.kubectl("create", "clusterrolebinding", "certified", "--clusterrole=cluster-admin", "--user=certified",
                     check=False)
        return pki.issue("certified", self._clients)

    def ensure_namespace(self, name: str) -> None:
        """With no controller to finish the job, namespaces are never deleted."""
        self.request("POST", "/api/v1/namespaces", namespace(name))
