"""The option --mapping, which takes a file of JSON or the JSON itself."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from ..formats import FormatError, Mapping
from ..formats.sources.decoding import decode


def load_mapping(given: str) -> Mapping:
    try:
        is_json = given.lstrip().startswith("{")
        return Mapping.parse(given if is_json else decode(Path(given).read_bytes(), None)[0])
    except FormatError as error:
        raise ArgumentTypeError(error.cause) from None
    except OSError as error:
        raise ArgumentTypeError(f"{given} can't be read: {error.strerror}.") from None


class AddMapping(Action):
    """If the option is given again, the later mapping amends the earlier one."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None
    ) -> None:
        namespace.mapping = namespace.mapping.updated(values) if namespace.mapping else values
