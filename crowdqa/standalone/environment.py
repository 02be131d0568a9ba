"""Read the standalone site's configuration from the environment and its data folder."""

import math
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured


def boolean(name: str) -> bool:
    value = os.environ.get(name, "").strip().lower()
    if value not in ("", "0", "1", "false", "true"):
        raise ImproperlyConfigured(f"{name} must be true or false, not {value!r}.")
    return value in ("1", "true")


def number(name: str, default: float) -> float:
    """Read a number from 0 up. It must be whole if the default is."""
    value = os.environ.get(name, "").strip()
    with suppress(ValueError):
        if 0 <= (found := type(default)(value or default)) < math.inf:
            return found
    kind = "whole number" if isinstance(default, int) else "number"
    raise ImproperlyConfigured(f"{name} must be a {kind} from 0 up, not {value!r}.")


def words(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def data_folder(*, create: bool = True) -> Path:
    folder = Path(os.environ.get("CROWDQA_DATA_DIR") or "~/.crowdqa").expanduser().resolve()
    try:
        if create:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Set CROWDQA_DATA_DIR to a folder that can be written: {error}"
        ) from None
    return folder


def secret_key(folder: Path) -> str:
    """Return the secret key from the environment, or else from a file in the data folder.

    The file is created on first use, and only this user can read it.
    """
    if given := os.environ.get("CROWDQA_SECRET_KEY"):
        return given
    path = folder / "secret_key"
    if not path.exists():
        # The finished file is linked into place, so that processes which start together agree on
        # one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.link(draft.name, path)
    if key := private_file(path).read_text().strip():
        return key
    raise ImproperlyConfigured(f"{path} is empty. Delete it, and a new key is made.")


def private_file(path: Path) -> Path:
    """Make sure that a file exists and that only this user can read it.

    This is checked each time, since the folder may be open to others, and a copy can lose its mode.
    """
    if not path.exists():
        path.touch(mode=0o600)
    elif path.stat().st_mode & 0o077:
        with suppress(OSError):  # It may belong to another user, who shares it on purpose.
            path.chmod(0o600)
    return path
