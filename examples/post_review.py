"""Plays the API server for one manifest: posts it to /mutate, applies the patch, and posts the result to /validate.

usage: post_review.py HOST:PORT CA_FILE MANIFEST
"""
import base64
import http.client
import json
import ssl
import sys
import uuid
from typing import Any

import jsonpatch  # type: ignore
import yaml


def call(connection: http.client.HTTPSConnection, path: str, subject: Any) -> Any:
    group, _, version = subject["apiVersion"].rpartition("/")
    request = {"uid": str(uuid.uuid4()), "operation": "CREATE", "name": subject["metadata"]["name"], "object": subject,
               "kind": {"group": group, "version": version, "kind": subject["kind"]}}
    review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}
    connection.request("POST", path, json.dumps(review), {"Content-Type": "application/json"})
    response = json.load(connection.getresponse())["response"]
    for warning in response.get("warnings", []):
        print("Warning:", warning)
    return response


def main(address: str, ca_file: str, manifest: str) -> int:
    with open(manifest) as text:
        subject = yaml.safe_load(text)
    connection = http.client.HTTPSConnection(address, timeout=10, context=ssl.create_default_context(cafile=ca_file))
    if patch := call(connection, "/mutate", subject).get("patch"):
        operations = json.loads(base64.b64decode(patch))
        print("Patch:", json.dumps(operations))
        subject = jsonpatch.apply_patch(subject, operations)
    verdict = call(connection, "/validate", subject)
    print("Admitted." if verdict["allowed"] else f"Denied: {verdict['status']['message']}")
    return 0 if verdict["allowed"] else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)
