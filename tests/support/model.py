"""The scripted model, served from a thread of the test's own process."""

import contextlib
import json
import threading

from tests.support.scripted_model import ScriptedModel


class Model:
    """A test's handle on the server. `scripted_model` describes rules and turns."""

    def __init__(self, server):
        self._server = server
        self.url = server.url
        self.set_rules([])

    def set_rules(self, rules):
        draft = self._server.script.with_suffix(".draft")
        draft.write_text(json.dumps({"rules": rules}))
        draft.replace(self._server.script)  # a request in flight must not see half a script

    @property
    def requests(self):
        """Return each request so far, oldest first, as {"time", "path", "turn", "body"}."""
        with self._server.lock:
            return [json.loads(line) for line in self._server.log.read_text().splitlines()]


@contextlib.contextmanager
def serve_model(folder):
    log = folder / "requests.jsonl"
    log.touch()
    with ScriptedModel(folder / "script.json", log=log) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02})
        thread.start()
        try:
            yield Model(server)
        finally:
            server.shutdown()
            thread.join()
