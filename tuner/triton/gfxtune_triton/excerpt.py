"""Takes functions from a Python file without running the rest of it.

Importing a server takes many seconds and a GPU, and a user's script may run a benchmark. Here a
top-level statement runs only when a name that it binds is needed.
"""

import __future__

import ast
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.ClassDef)


def bindings(node: ast.AST) -> Iterator[str]:
    if isinstance(node, FUNCTIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    else:
        for child in ast.iter_child_nodes(node):
            yield from bindings(child)


def outer_names(function: ast.FunctionDef) -> set[str]:
    nodes = list(ast.walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name.id for name in names} - local


def is_decorator(node: ast.expr, name: str) -> bool:
    return ast.unparse(node.func if isinstance(node, ast.Call) else node).split(".")[-1] == name


class Excerpt(dict[str, Any]):
    """A file's globals. `stand_ins` replace its names, and those of its package's other files."""

    def __init__(self, path: Path, stand_ins: Mapping[str, Any], package: Path | None = None):
        super().__init__(stand_ins, __name__=path.stem, __file__=str(path))
        self.path, self.stand_ins, self.package = path, stand_ins, package
        self.pending: dict[str, list[ast.stmt]] = {}
        for statement in ast.parse(path.read_bytes(), str(path)).body:
            for name in dict.fromkeys(bindings(statement)):
                self.pending.setdefault(name, []).append(statement)
        self.star_imports = [] if package else self.pending.pop("*", [])

    def __missing__(self, name: str) -> Any:
        for statement in self.pending.pop(name, []):
            self.run(statement, name)
        while name not in self and self.star_imports:
            self.run(self.star_imports.pop(0), "*")
        if name not in self:
            raise KeyError(name)
        return self[name]

    def run(self, statement: ast.stmt, name: str) -> None:
        if self.package and isinstance(statement, ast.ImportFrom):
            top, *inner = (statement.module or "").split(".")
            if top == self.package.name:
                original = next(a.name for a in statement.names if name in bindings(a))
                path = self.package.joinpath(*inner)
                path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
                self[name] = Excerpt(path, self.stand_ins, self.package)[original]
                return
        needed = set()
        for node in ast.walk(statement):
            if isinstance(node, ast.FunctionDef):
                decorators = node.decorator_list
                decorators[:] = [each for each in decorators if not is_decorator(each, "autotune")]
                if any(is_decorator(each, "jit") for each in decorators):
                    needed |= outer_names(node)
        flags = __future__.annotations.compiler_flag
        exec(compile(ast.Module([statement], []), str(self.path), "exec", flags, True), self)
        # Triton reads a kernel's globals as a plain dictionary, so they must be there already.
        for outer in sorted(needed):
            self.find(outer)

    def find(self, name: str) -> Any:
        """None if the file has no such name."""
        try:
            return self[name]
        except KeyError:
            return None
