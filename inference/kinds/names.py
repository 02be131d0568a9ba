"""The names of a question's choices, and their positions."""

from collections.abc import Sequence
from typing import Any


class Names:
    def __init__(self, names: Sequence[Any], *, least: int = 2) -> None:
        self.listed = list(names)
        self._positions = {name: position for position, name in enumerate(names)}
        if len(self._positions) < len(names):
            raise ValueError(f"A choice is listed twice in {self.listed}.")
        if len(names) < least:
            raise ValueError(f"The question needs {least} or more choices, and has {self.listed}.")

    def __len__(self) -> int:
        return len(self.listed)

    def position(self, name: Any) -> int:
        try:
            return self._positions[name]
        except (KeyError, TypeError):
            raise ValueError(f"{name!r} is not one of the choices: {self.listed}.") from None

    def shares(self, probabilities: Sequence[float]) -> dict[str, float]:
        """Probabilities by name, as JSON has them."""
        return dict(zip(map(str, self.listed), probabilities, strict=True))
