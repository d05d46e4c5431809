"""Receive other machines' change notifications, with LISTEN."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import psycopg
import tenacity

from storage.dialects.postgres.link import Link

ANYTHING = "*"
GLANCE_SECONDS = 0.05
POLL_SECONDS = 1.0
BACKOFF = tenacity.wait_exponential(multiplier=0.05, max=1)


@contextmanager
def listening(connect: Callable[[], Link], hear: Callable[[str], None]) -> Iterator[None]:
    """Call `hear` from a thread that reconnects as needed. Through a pooler, poll instead."""
    done = threading.Event()

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(psycopg.Error),  # transactions report the fault
        wait=BACKOFF,
        sleep=tenacity.sleep_using_event(done),
    )
    def listen() -> None:
        if done.is_set():
            return
        with closing(connect()) as link:
            if not link.is_pooled:
                _relay(link, hear, done)
        while not done.wait(POLL_SECONDS):  # a pooler would notify other clients
            hear(ANYTHING)

    listener = threading.Thread(target=listen, name="database-listener", daemon=True)
    listener.start()
    try:
        yield
    finally:
        done.set()
        listener.join(10 * GLANCE_SECONDS)  # one that hangs in a connect ends when that does


def _relay(link: Link, on_topic: Callable[[str], None], done: threading.Event) -> None:
    link.driver.execute(f"LISTEN {link.channel}")
    on_topic(ANYTHING)  # for whatever was sent while nobody listened
    while not done.is_set():
        for notice in list(link.driver.notifies(timeout=GLANCE_SECONDS, stop_after=1)):
            on_topic(notice.payload)
