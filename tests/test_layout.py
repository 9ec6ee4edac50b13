import ast
import graphlib
from collections import defaultdict
from pathlib import Path

import tracker

PACKAGE = Path(tracker.__file__).parent


def imports():
    """For each folder or top-level module, the others that it imports, also inside functions."""
    found = defaultdict(set)
    for file in PACKAGE.rglob("*.py"):
        importer = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                paths = [(prefix + alias.name).split(".") for alias in node.names]
                found[importer] |= {
                    path[1] for path in paths if path[:-1] and path[0] == "tracker"
                } - {importer}
    return found


def test_folders_import_one_way():
    order = list(graphlib.TopologicalSorter(imports()).static_order())  # raises on a cycle
    assert order.index("tracking") < order.index("pipeline") < order.index("batch")


def test_only_the_commands_import_training():
    assert [name for name, used in imports().items() if "training" in used] == ["cli"]


def test_every_public_name_loads():
    assert {"Tracker", "track_file", "__version__"} <= set(tracker.__all__)
    assert all(getattr(tracker, name) for name in tracker.__all__)
