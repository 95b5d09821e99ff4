"""The rules that keep the source easy to find one's way in."""

import ast
from collections import Counter

from tests.support import ROOT

PACKAGES = ("saccade", "device", "cloud_bridge", "workbench")
MODULES = {
    path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8"))
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
    if "sample" not in path.relative_to(ROOT).parts
}
CLASSES = [
    (path, node)
    for path, module in MODULES.items()
    for node in module.body
    if isinstance(node, ast.ClassDef)
]


def test_no_public_class_name_is_defined_twice():
    names = Counter(node.name for _, node in CLASSES if not node.name.startswith("_"))
    assert [name for name, count in names.items() if count > 1] == []


def test_every_module_and_class_has_a_docstring_that_starts_with_words_and_not_a_field():
    docstrings = {str(path): ast.get_docstring(module) for path, module in MODULES.items()}
    docstrings |= {f"{path}: {node.name}": ast.get_docstring(node) for path, node in CLASSES}
    assert [where for where, text in docstrings.items() if not text or text[0] == "`"] == []
