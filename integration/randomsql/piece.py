"""SQL text as a tree that knows how to become simpler."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field


@dataclass(eq=False)
class Piece:
    """Text made of parts. Each of `simpler` may stand in its place."""

    parts: list["Piece | str"]
    simpler: list["Piece | str"] = field(default_factory=list)

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def walk(self) -> Iterator["Piece"]:
        """Yields the tree from the top, following changes made on the way."""
        yield self
        for part in self.parts:
            if isinstance(part, Piece):
                yield from part.walk()


Text = Piece | str


def seq(*parts: Text) -> Piece:
    return Piece(list(parts))


def optional(*parts: Text) -> Piece:
    return Piece(list(parts), [""])


def joined(items: Iterable[Text], separator: str = ", ") -> Piece:
    parts: list[Text] = []
    for item in items:
        parts += [separator, item]
    return Piece(parts[1:])


def shrink(query: Piece, still_fails: Callable[[str], bool]) -> str:
    """Simplifies a query in place for as long as it fails."""
    progress = True
    while progress:
        progress = False
        for piece in query.walk():
            for candidate in piece.simpler:
                if len(str(candidate)) >= len(str(piece)):
                    continue
                before, piece.parts = piece.parts, [candidate]
                if still_fails(str(query)):
                    progress = True
                    break
                piece.parts = before
    return str(query)
