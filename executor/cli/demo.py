"""`vc demo`."""


def demo() -> None:
    """Watch vc work on a small sample project."""
    raise NotImplementedError
