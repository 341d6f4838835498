"""Misbehaving clients on loopback. No valid review may fail, and the chart's memory limit must hold."""
import itertools
import json
import resource
import socket
import ssl
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import yaml

from harness import fleet, objects, web
from harness.control_plane import NODES
from harness.load import Connection, ask_all, framed, memory_mib
from harness.paths import CHART
from harness.release import Release
from harness.wait import until

LIMIT_MIB = int(yaml.safe_load((CHART / "values.yaml").read_text())["resources"]["limits"]["memory"].removesuffix("Mi"))
REVIEW = objects.review(fleet.managed(fleet.policy()))
VALID = framed("/validate", REVIEW)
MIB = 1 << 20


@pytest.fixture
def start(serve, tmp_path):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    return lambda *flags: serve("--cluster", fleet.write_dump(tmp_path / "nodes.json", 10), "--threads=4", *flags)


@pytest.fixture
def webhook(start):
    started = start()
    yield started
    assert_serves(started.connect())
    assert memory_mib(started.process.pid) < LIMIT_MIB


def assert_serves(connection):
    status, body = connection.ask(VALID)
    assert status == 200 and json.loads(body)["response"]["allowed"]


def padded(size):
    return framed("/validate", objects.merged(REVIEW, {"request": {"object": {"spec": {"padding": "x" * size}}}}))


@pytest.mark.parametrize("manner", ["no handshake", "idle", "dripping"])
def test_1000_idle_or_dripping_connections(webhook, cleanup, manner):
    regular, tls, crowd = webhook.connect(), webhook.tls(), []
    for index in range(1000):
        if manner == "no handshake":
            cleanup.enter_context(socket.create_connection(web.split(webhook.address)))
        else:
            crowd.append(cleanup.enter_context(Connection(webhook.address, tls)))
        if index % 50 == 0:
            assert_serves(regular)
            assert_serves(Connection(webhook.address, tls))
            for connection in crowd * (manner == "dripping"):
                with suppress(OSError):
                    connection.send(b"P")


def test_many_large_bodies_that_never_end(webhook, cleanup):
    regular, unfinished = webhook.connect(), padded(7 * MIB)[:-1]
    for _ in range(60):
        with suppress(OSError):
            cleanup.enter_context(webhook.connect()).send(unfinished)
        assert_serves(regular)


def test_the_costliest_bodies_at_once_beside_a_full_table(webhook, cleanup):
    tls = webhook.tls()
    for _ in range(500):
        assert_serves(cleanup.enter_context(Connection(webhook.address, tls)))
    bulky = objects.merged(fleet.policy(denied=True), {"spec": {"padding": [{"k": "v" * 120}] * 24000}})
    request = framed("/validate", objects.review(bulky, objects.merged(bulky, {"spec": {"toolkit": {"env": []}}})))
    with ThreadPoolExecutor(4) as pool:
        for status, body in pool.map(lambda _: Connection(webhook.address, tls).ask(request), range(16)):
            assert status == 200 and not json.loads(body)["response"]["allowed"]


@pytest.mark.parametrize("request_bytes, status", [
    (lambda: padded(8 * MIB), 413),
    (lambda: padded(7 * MIB), 200),
    (lambda: framed("/validate", b"[" * 4 * MIB), 400),
    (lambda: framed("/mutate", b'{"request":{"object":{"status":' + b'{"a":' * 200 + b"1" + b"}" * 203), 400),
    (lambda: framed("/validate", b'{"request":{"object":[' + b"{}," * 2 * MIB + b"1]}}"), 400),
    (lambda: framed("/validate", b'{"kind": "\xff"}'), 400),
    (lambda: framed("/validate", b"{}"), 400),
    (lambda: b"\x00\x01 nonsense\r\n\r\n", 400),
    (lambda: b"POST /validate HTTP/1.1\r\nX: " + b"x" * 100000 + b"\r\n\r\n", 431),
    (lambda: b"GET /validate HTTP/1.1\r\n\r\n", 405)])
def test_oversize_nested_and_malformed_requests(webhook, request_bytes, status):
    request = request_bytes()
    for _ in range(5):
        assert webhook.connect().ask(request)[0] == status


def test_disconnects_at_any_point(webhook):
    regular, tls = webhook.connect(), webhook.tls()
    for cut, reset in itertools.product([*range(0, len(VALID), 97), len(VALID)], (0, 1)):
        with Connection(webhook.address, tls) as connection:
            connection.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
            connection.send(VALID[:cut])
        assert_serves(regular)


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
def test_tls_before_1_2_is_refused(webhook):
    tls = webhook.tls()
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    assert_serves(Connection(webhook.address, tls))
    tls.set_ciphers("ALL:@SECLEVEL=0")
    tls.minimum_version = tls.maximum_version = ssl.TLSVersion.TLSv1_1
    with pytest.raises(ssl.SSLError):
        Connection(webhook.address, tls)


def test_running_out_of_descriptors(webhook, cleanup):
    regular = webhook.connect()
    assert_serves(regular)
    resource.prlimit(webhook.process.pid, resource.RLIMIT_NOFILE, (64, 64))
    for _ in range(200):
        cleanup.enter_context(socket.create_connection(web.split(webhook.address)))
    assert_serves(webhook.connect())
    assert_serves(regular)


def test_sigterm_under_load_fails_no_request(start):
    webhook = start("--shutdown-delay=2")
    slow = webhook.connect()
    slow.send(VALID[:100])

    def client(_):
        """Like the API server, it goes to another replica when it is told to close."""
        connection = webhook.connect()
        while not connection.closing:
            assert_serves(connection)
    with ThreadPoolExecutor(8) as pool:
        clients = pool.map(client, range(8))
        until(lambda: webhook.metric("gpu_preflight_reviews_total") > 1000, "load")
        webhook.process.terminate()
        list(clients)
    assert not webhook.ready()
    assert_serves(webhook.connect())

    def refuses():
        with socket.socket() as probe:
            return probe.connect_ex(web.split(webhook.address)) != 0
    until(refuses, "the listener to close")
    assert slow.ask(VALID[100:])[0] == 200
    assert webhook.process.wait(30) == 0


def test_100000_reviews_with_node_churn_leave_memory_level(plane, cleanup):
    for index in range(100):
        plane.create(fleet.node(index))
    webhook = cleanup.enter_context(Release(plane)).start()
    plane.create(fleet.policy())
    over = threading.Event()

    def churn():
        for index in itertools.count(100):
            kernel = {"metadata": {"labels": {f"{fleet.NFD}kernel-version.full": f"6.8.0-{index}-generic"}}}
            plane.create(objects.merged(fleet.node(index), kernel))
            plane.call("DELETE", f"{NODES}/gpu-{index - 100:05}")
            if over.wait(0.02):
                return index - 100
    connections = [webhook.connect() for _ in range(10)]
    assert_serves(connections[0])
    expected, sizes = connections[0].ask(VALID), []
    with ThreadPoolExecutor() as pool:
        churning = pool.submit(churn)
        try:
            for _ in range(10):
                for _ in range(1000):
                    ask_all(connections, VALID, expected)
                sizes.append(memory_mib(webhook.process.pid, "VmRSS"))
        finally:
            over.set()
    assert churning.result() > 10 and sizes[-1] < sizes[2] + 2, sizes
