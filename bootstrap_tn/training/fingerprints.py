"""Digests of code, files and settings, which decide whether a run or a cached artifact is reused."""

import ast
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from bootstrap_tn.storage.checksums import compute_digest

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# Top-level modules and packages that cannot affect a trained model. All others are fingerprinted.
_IGNORED_COMPONENTS = frozenset(
    {"__init__.py", "__main__.py", "api.py", "version.py", "applications", "cli", "registry", "tracking"}
)


class _DocstringRemover(ast.NodeTransformer):
    """Removes the statements that have no effect: docstrings, `...` and `pass`."""

    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_Pass(self, node: ast.Pass) -> None:
        return None


def compute_value_digest(value: object) -> str:
    """Return a digest of a JSON-serializable `value`."""
    return compute_digest([], json.dumps(value).encode())


def compute_files_digest(paths: Iterable[str | Path]) -> str:
    return compute_digest(map(Path, paths))


def compute_source_digest(package_directory: Path) -> str:
    """Return a digest of the syntax trees that training depends on, which omit comments and formatting."""
    syntax_trees = {}
    for path in sorted(package_directory.rglob("*.py")):
        relative_path = path.relative_to(package_directory)
        if relative_path.parts[0] not in _IGNORED_COMPONENTS:
            tree = _DocstringRemover().visit(ast.parse(path.read_bytes()))
            syntax_trees[relative_path.as_posix()] = ast.dump(tree)
    return compute_value_digest(syntax_trees)


@cache
def get_package_digest() -> str:
    """Return the source digest of this installation. It is computed once, so all runs of a sweep share it."""
    return compute_source_digest(_PACKAGE_DIRECTORY)
