"""Send a process's output to a log file and to a listener, in bounded memory."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

MAX_LOG_BYTES = 20 << 20
KEPT_END_BYTES = 256 << 10
MAX_LINE_BYTES = 32 << 20
# Colours and cursor moves; links and titles; what `tput sgr0` adds; and NUL.
ESCAPE_CODES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|\(B)|[\x0f\0]")


class Log:
    """Writes the start of the output as it comes, and its end on closing."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._end = b""
        self.size = 0

    def write(self, chunk: bytes) -> None:
        room = max(MAX_LOG_BYTES - self.size, 0)
        self._file.write(chunk[:room])
        self._file.flush()
        self._end = (self._end + chunk[room:])[-KEPT_END_BYTES:]
        self.size += len(chunk)

    def close(self) -> None:
        if (left_out := self.size - MAX_LOG_BYTES - len(self._end)) > 0:
            self._file.write(f"\n[{left_out} bytes left out]\n".encode())
        self._file.write(self._end)


class Lines:
    """Cuts a stream into lines. One over the limit is dropped whole."""

    def __init__(self, hear: Callable[[bytes], None]) -> None:
        self._on_line = hear
        self._line = bytearray()

    def feed(self, chunk: bytes) -> None:
        *ends, start = chunk.split(b"\n")
        for end in ends:
            self._extend(end)
            self.finish_line()
        self._extend(start)

    def finish_line(self) -> None:
        if 0 < len(self._line) <= MAX_LINE_BYTES:
            self._on_line(bytes(self._line))
        self._line.clear()

    def _extend(self, part: bytes) -> None:
        if len(self._line) <= MAX_LINE_BYTES:
            self._line += part


def end_of(log: Path, size: int = 4000) -> str:
    """Return the last part of a log, which is where a failure is usually explained, uncoloured."""
    with log.open("rb") as file:
        file.seek(max(log.stat().st_size - size, 0))
        return ESCAPE_CODES.sub("", file.read().decode(errors="replace")).strip()
