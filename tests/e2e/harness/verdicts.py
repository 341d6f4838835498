"""Waits for the webhook's view of the cluster to catch up, by asking for verdicts."""
from . import objects, web
from .control_plane import ControlPlane
from .objects import Object
from .wait import until
from .webhook import Webhook

WAIVER_LEAD = "To apply anyway: "


def denial(reply: web.Reply) -> str:
    """The message of a denial by the webhook, else nothing."""
    return str(reply.json["message"]) if reply.status == 403 and "denied the request" in reply.text else ""


def wait_denied(plane: ControlPlane, subject: Object, text: str) -> None:
    until(lambda: text in denial(plane.dry_run(subject)), f"a denial that says {text!r}")


def wait_admitted(plane: ControlPlane, subject: Object) -> None:
    until(lambda: plane.dry_run(subject).ok, f"{subject['kind']} to be admitted")


def add_nodes(plane: ControlPlane, *nodes: Object) -> None:
    """Creates Nodes and waits until the webhook has them, which a driver pod for another OS shows."""
    for node in nodes:
        plane.create(node)
        wait_denied(plane, objects.driver_pod(node["metadata"]["name"], "550.90.07-rhcos4.15"), "driver-mixed-os")


def reaches(plane: ControlPlane, webhook: Webhook, subject: Object) -> int:
    """How many reviews a dry run of the object causes. It must be valid, or it would never get that far."""
    before = webhook.metric("gpu_preflight_reviews_total")
    reply = plane.dry_run(subject)
    assert reply.ok or denial(reply), reply.text
    return int(webhook.metric("gpu_preflight_reviews_total") - before)


def printed_waiver(output: str) -> str:
    assert WAIVER_LEAD in output, output
    return output.rsplit(WAIVER_LEAD, 1)[1].splitlines()[0]
