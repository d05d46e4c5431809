"""Tell an item that the forge always fails on from a forge that fails on everything."""

from executor.forge.wire import ServerError

MOST = 3


class ServerErrors(list[ServerError]):
    """Those of one stage in one round."""

    def bear(self, error: ServerError) -> None:
        """Let the stage go on to its other items, unless there are so many that it is an outage."""
        self.append(error)
        if len(self) > MOST:
            raise error
