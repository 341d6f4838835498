"""explain on pasted text, folders and archives. tests/e2e/test_kubelet.py gives it a real must-gather's files."""
import gzip
import io
import json
import random
import tarfile
import zipfile

import pytest

from harness.paths import binary, shared
from harness.reports import errors, only, report, rules
from harness.tools import measured, preflight

FAILURE = "modprobe: ERROR: could not insert 'nvidia': Key was rejected by service"
REPORT = f"Hello, the driver will not start.\n\n```\nInstalling\n{FAILURE}\nStopping\n```\nAny ideas?\n"


def explain(text):
    return report("explain", "-", stdin=text)


def tar_of(path, members):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def refusal(*paths):
    result = preflight("explain", *paths)
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


@pytest.mark.parametrize("saved", [
    REPORT.encode(), REPORT.encode("utf-16"), REPORT.replace("\n", "\r\n").encode("utf-8-sig"),
    gzip.compress(REPORT.encode()), REPORT.replace("rejected", "\033[1;31mrejected\033[0m").encode(),
    REPORT.replace("Hello", "Grüße").encode("latin-1"), REPORT.replace(" ", "\u00a0").encode(),
], ids=["plain", "UTF-16", "Windows", "gzip", "colour", "Latin-1", "web page"])
def test_a_report_as_people_save_it(tmp_path, saved):
    (tmp_path / "report").write_bytes(saved)
    found = only(report("explain", tmp_path / "report"), "operand-failing")
    assert "Secure Boot" in found["message"] and (found["line"], found["evidence"][0]["text"]) == (5, FAILURE)


def test_text_without_a_failure_says_so():
    result = preflight("explain", "-", stdin="I had an error last week, and the upgrade failed. Is all well now?\n")
    assert result.returncode == 0 and "recognised nothing" in result.stdout


def test_an_error_that_no_row_knows_is_quoted_without_a_cause():
    found = only(explain('level=info msg="starting"\nlevel=error msg="the moon is full"\n'), "operand-failing")
    assert "the moon is full" in found["message"] and "Likely cause" not in found["message"]


@pytest.mark.parametrize("text, fails", [
    ("open /opt/odd: permission denied\n", True),
    ("It says\n```\ncannot wind the clock\n```\n", True),
    ("May 19 21:53:17 host kubelet[1]: E0519 21:53:17.8 1 pod.go:9] odd\n", True),
    ("My exporter is in CrashLoopBackOff.\n", True),
    ("```\nError: odd\n```\nThe host is fine:\n```\nTest PASSED\n```\n", True),
    ("```\nError: odd\nTest PASSED\n```\n", False),
    ("I0519 21:53:17.8 1 main.go:9] open /optional: no such file or directory\n", False),
    ("gpu-operator-test   0/1   Pending   0   22h\n", False)])
def test_what_counts_as_a_failure_that_no_row_knows(text, fails):
    assert rules(explain(text)) == errors(explain(text)) == ["operand-failing"] * fails


def test_a_wait_is_a_failure_only_if_it_has_lasted():
    def table(age):
        return f"nvidia-operator-validator-abcde   0/1   Init:0/4   0   {age}\n"
    young = explain(table("40s"))
    assert rules(young) == ["operand-failing"] and errors(young) == []
    assert errors(explain(table("3d2h"))) == ["operand-failing"]


def test_the_text_itself_chooses_among_causes():
    line = "Failed to initialize NVML: Driver/library version mismatch\n"
    assert "Otherwise" in only(explain(line), "operand-failing")["message"]
    hosted = only(explain("helm install --set driver.enabled=false\n" + line), "operand-failing")["message"]
    assert "packages were upgraded" in hosted and "/run/nvidia/driver" not in hosted


@pytest.mark.parametrize("output", ["text", "json", "sarif", "junit", "github"])
def test_each_output_keeps_text_as_text_and_secrets_out(output):
    text = f"RHSM_PASSWORD: private-word\n\033]0;title\007<b>private-word {FAILURE}\n"
    result = preflight("explain", "-", "--output", output, stdin=text)
    assert result.returncode == 1 and "Secure Boot" in result.stdout
    assert not any(part in result.stdout for part in ("\033", "\007", "private-word"))


def test_objects_that_do_not_parse_are_read_as_text_with_the_cause(tmp_path):
    (tmp_path / "pods.yaml").write_text(f"apiVersion: v1\nstatus:\n\tmessage: {FAILURE}\n")
    found = report("explain", tmp_path / "pods.yaml")
    assert errors(found) == ["operand-failing"] and "tab" in found["skipped"][0]["reason"]


def test_folders_and_archives(tmp_path):
    (tmp_path / "folder" / "logs").mkdir(parents=True)
    (tmp_path / "folder" / "logs" / "driver.log").write_text(REPORT)
    (tmp_path / "folder" / "core").write_bytes(bytes(5000))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("logs/driver.log", REPORT)
    for path in (tmp_path / "folder", tmp_path / "a.zip", tar_of(tmp_path / "a.tgz", {"driver.log": REPORT.encode()})):
        assert only(report("explain", path), "operand-failing")["file"].endswith("driver.log")


def test_paths_outside_an_archive_are_named_and_not_read(tmp_path):
    members = {"../escaped": REPORT.encode(), f"{tmp_path}/absolute": REPORT.encode(), "notes": b"all is well"}
    (tmp_path / "inner").mkdir()
    archive = tar_of(tmp_path / "inner" / "a.tgz", members)
    result = preflight("explain", archive, cwd=archive.parent)
    assert result.returncode == 0 and result.stdout.count("outside the archive") == 2
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.tgz", "inner"]


def test_what_cannot_be_read_is_status_2_with_the_cause(tmp_path):
    whole = tar_of(tmp_path / "a.tgz", {"log": str(list(range(50000))).encode()}).read_bytes()
    huge = tarfile.TarInfo("huge")
    huge.size = 1 << 32
    for content, cause in [(whole[:len(whole) // 2], "truncated"), (bytes(range(256)) * 40, "binary"),
                           (b"", "no text"), (huge.tobuf() + bytes(2048), "over the limit")]:
        (tmp_path / "input").write_bytes(content)
        assert cause in refusal(tmp_path / "input")
    assert "No such file" in refusal(tmp_path / "absent")


def test_a_long_log_takes_bounded_memory(tmp_path):
    filler = b"a routine line of some length, which says nothing at all\n" * 1_000_000
    (tmp_path / "log").write_bytes(filler + FAILURE.encode() + b"\n" + filler + b"x" * 20_000_000)
    with (tmp_path / "out").open("wb") as out:
        usage = measured(binary(), "explain", tmp_path / "log", "--output=json", stdout=out)
    assert usage.status == 1 and usage.peak_mib < 64
    assert json.loads((tmp_path / "out").read_text())["findings"][0]["line"] == 1_000_001


@pytest.mark.parametrize("seed, cause, fix", [
    ("000", "no driver image", "driver.enabled=false"), ("001", "removed from the registry", "v1.7.0"),
    ("002", "default runtime", "config.toml"), ("003", "host's own NVIDIA packages", "kubectl delete pod"),
    ("004", "labelled as having its own driver", "nvidia.com/gpu.deploy.driver=true")])
def test_the_reports_that_motivate_the_product(seed, cause, fix):
    first = report("explain", *shared("seeds").glob(f"{seed}_*"))["findings"][0]
    assert first["severity"] == "error" and cause in first["message"] and fix in first["fix"]


@pytest.mark.parametrize("line", ["NVRM: API mismatch: the client has the version 550.90.07, but",
                                  "NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus."])
def test_a_known_failure_is_found_in_the_middle_of_a_long_log_full_of_other_errors(tmp_path, line):
    chance = random.Random(1)
    noise = [f"sync of {''.join(chance.choices('ghijklmnop', k=12))} failed, will retry\n" for _ in range(30000)]
    (tmp_path / "long.log").write_text("".join([*noise, line + "\n", *noise]))
    found = report("explain", tmp_path / "long.log")
    assert {"source": str(tmp_path / "long.log"), "text": line, "line": 30001} in found["findings"][0]["evidence"]


def test_an_archive_in_an_archive_is_read_and_what_is_left_is_named(tmp_path):
    def zipped(**files):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return packed.getvalue()
    log = gzip.compress(b"NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.\n")
    inner = io.BytesIO()
    with tarfile.open(fileobj=inner, mode="w:gz") as archive:
        for name, content in {"kernel.log.gz": log, "deeper.zip": zipped(a="error: a b c")}.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    (tmp_path / "ticket.zip").write_bytes(zipped(**{"must-gather.tar.gz": inner.getvalue(), "cut.gz": log[:30]}))
    found = report("explain", tmp_path / "ticket.zip")
    assert found["findings"][0]["object"]["name"].endswith("ticket.zip/must-gather.tar.gz/kernel.log.gz")
    left = " ".join(entry["reason"] for entry in found["skipped"])
    assert "deeper.zip was not read" in left and "cut.gz: is truncated" in left
