"""The folders' includes point one way, as docs/architecture.md draws them."""
import re
from graphlib import TopologicalSorter

from harness.paths import ROOT

LIBRARY_LAYERS = ["base", "catalog", "objects", "chart", "cluster", "engine", "install", "predict", "stack", "checks",
                  "remedy", "plan", "diagnosis", "registry"]
MAY_INCLUDE = {"rules": (), "certs": (), "io": ("certs", "rules/base"), "sources": ("certs", "rules", "io"),
               "webhook": ("certs", "rules", "io", "sources"), "cli": ("certs", "rules", "io", "sources", "webhook")}


def includes():
    """Each folder of the product, and the other folders that it includes."""
    graph = {}
    for source in (path for top in MAY_INCLUDE for path in (ROOT / top).rglob("*.[ch]pp")):
        folder = str(source.parent.relative_to(ROOT))
        graph.setdefault(folder, set()).update(set(re.findall(r'#include "(.*)/', source.read_text())) - {folder})
    return graph


def test_no_folders_include_each_other():
    assert "rules/base" in list(TopologicalSorter(includes()).static_order())


def test_each_top_folder_includes_only_those_below_it():
    for folder, included in includes().items():
        top = folder.split("/")[0]
        allowed = tuple(f"{name}/" for name in (top, *MAY_INCLUDE[top]))
        assert [other for other in included if not f"{other}/".startswith(allowed)] == [], folder


def test_the_library_includes_only_its_own_lower_layers():
    for folder, included in includes().items():
        if folder.startswith("rules/"):
            below = {f"rules/{layer}" for layer in LIBRARY_LAYERS[:LIBRARY_LAYERS.index(folder.split("/")[1])]}
            assert included <= (below | {"rules/checks"} if folder.startswith("rules/checks/") else below), folder


def test_the_webhook_folder_holds_only_the_server():
    assert {folder for folder in includes() if folder.startswith("webhook")} == {"webhook/admission", "webhook/serve"}
