"""Prints the public names of the Python package, and the parameters of each function."""

import ast
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "clients/python/src/flightd"


def describe(prefix: str, body: list[ast.stmt]) -> Iterator[str]:
    for node in body:
        if not isinstance(node, ast.ClassDef | ast.FunctionDef) or node.name.startswith("_"):
            continue
        name = f"{prefix}.{node.name}"
        yield name
        if isinstance(node, ast.ClassDef):
            if not node.bases:  # else its members are those of another library's interface
                yield from describe(name, node.body)
                yield from (f"{name}.{attribute}" for attribute in attributes(node))
            continue
        positional = [argument.arg for argument in node.args.args if argument.arg != "self"]
        yield from (f"{name}({position}: {argument})" for position, argument in enumerate(positional))
        yield from (f"{name}({argument.arg}=)" for argument in node.args.kwonlyargs)


def attributes(node: ast.ClassDef) -> set[str]:
    stored = (each for each in ast.walk(node) if isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store))
    return {each.attr for each in stored if not each.attr.startswith("_")}


def statements(path: Path) -> list[ast.stmt]:
    return ast.parse(path.read_text(encoding="utf-8")).body


def exported(module: str, path: Path) -> Iterator[str]:
    """What a module's __all__ names, wherever in the package that is defined."""
    names = [
        name
        for node in statements(path)
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
        for name in ast.literal_eval(node.value)
    ]
    sources = PACKAGE.rglob("*.py")
    definitions = [node for source in sources for node in statements(source) if getattr(node, "name", "") in names]
    yield from (f"{module}.{name}" for name in names)
    yield from describe(module, definitions)


if __name__ == "__main__":
    for path in PACKAGE.rglob("*.py"):
        parts = [part for part in path.relative_to(PACKAGE.parent).with_suffix("").parts if part != "__init__"]
        if not any(part.startswith("_") for part in parts):
            print(".".join(parts), *exported(".".join(parts), path), sep="\n")
