"""Read untrusted input up to a limit, so that no file or pipe can exhaust memory."""

import os
from io import BytesIO

from storage.errors import UnreadableFile
from storage.light_typing import BinaryIO, NamedTuple

MEBIBYTE = 1 << 20


class Limit(NamedTuple):
    mebibytes: int
    advice: str  # what the user can do about a larger input

    def check(self, size: int, name: str) -> None:
        if size > self.mebibytes * MEBIBYTE:
            problem = f"{name} is larger than the limit of {self.mebibytes} MiB."
            raise UnreadableFile(f"{problem} {self.advice}")


ISSUE_FILE = Limit(512, "See that it holds issues and nothing else, or split it.")


def read_file(path: str | os.PathLike[str], limit: Limit) -> bytes:
    with open(path, "rb") as file:
        return read_stream(file, limit, os.fspath(path))


def read_stream(file: BinaryIO, limit: Limit, name: str) -> bytes:
    """Read to the end. A file is refused by its size, and a pipe once it passes the limit."""
    limit.check(size := os.fstat(file.fileno()).st_size, name)
    content = BytesIO(file.read(size))  # a file comes in one read, and is never copied
    content.seek(0, os.SEEK_END)
    while chunk := file.read(MEBIBYTE):  # one read of the whole limit would reserve all of it
        content.write(chunk)
        limit.check(content.tell(), name)
    return content.getvalue()
