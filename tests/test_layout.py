"""The package's layers, the size of its folders, and the imports that the docs show."""

import ast
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

import textclust

PACKAGE = Path(textclust.__file__).parent
LAYERS = [
    "utils",
    "inputs labels",
    "text",
    "nn",
    "evaluation",
    "tables",
    "clustering",
    "encoders",
    "features",
    "training",
    "model",
    "explain",
    "classifier clusterer multilabel storage example __init__",
    "experiments",
    "commands cli __main__",
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}


def imported(path):
    """The layer of everything in the package that a module imports, inside its functions too."""
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            relative = isinstance(node, ast.ImportFrom) and "." * node.level + (node.module or "")
            for alias in node.names:
                name = f"{resolve_name(relative, package)}.{alias.name}" if relative else alias.name
                top, layer, *_ = [*name.split("."), ""]
                if top == "textclust":
                    yield layer if layer in DEPTH else "__init__"


def test_a_layer_imports_only_from_itself_and_the_layers_before_it():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {layer}"
        for path in PACKAGE.rglob("*.py")
        for layer in imported(path)
        if DEPTH[layer] > DEPTH[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert upward == []
    assert "model" in imported(PACKAGE / "clusterer.py")


def test_no_folder_is_crowded():
    for marker in PACKAGE.rglob("__init__.py"):
        assert len(list(marker.parent.glob("*.py"))) <= (12 if marker.parent == PACKAGE else 20), (
            marker.parent
        )


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("example", "load_example"),
        ("encoders.bow", "TFIDF"),
        ("encoders.tcnn", "TCNN"),
        ("encoders.tagger", "Tagger"),
        ("encoders.enriched", "Enriched"),
        ("experiments.tagged", "load_tagged"),
    ],
)
def test_a_documented_import_is_the_definition_itself(module, name):
    assert getattr(import_module(f"textclust.{module}"), name).__module__ == f"textclust.{module}"
