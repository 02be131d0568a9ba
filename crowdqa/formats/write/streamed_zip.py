"""Write a zip that can be sent while it is still being written."""

import io
from collections.abc import Iterable, Iterator
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile


class Pipe(io.RawIOBase):
    """A file object that holds what a library writes to it, until `drain` takes it out."""

    def __init__(self) -> None:
        self.pending: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.pending.append(bytes(data))
        return len(data)

    def drain(self) -> Iterator[bytes]:
        data, self.pending = b"".join(self.pending), []
        if data:
            yield data


def zip_chunks(entries: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    pipe = Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED) as archive:
        for name, chunks in entries:
            with archive.open(name, "w", force_zip64=True) as entry:
                for chunk in chunks:
                    entry.write(chunk)
                    yield from pipe.drain()
    yield from pipe.drain()
