"""The network of a whole mission under strict confinement."""

import psutil

from tests.executor.network.test_connections import CURL, server  # noqa: F401
from tests.stories.slow.test_confinement import LANDED, needs_bubblewrap
from tests.support.executing import command_line, endings
from tests.support.repo import wait_until

pytestmark = needs_bubblewrap


def test_the_agent_reaches_its_model_and_cannot_open_it_to_the_gate(repo, server):  # noqa: F811
    url = repo.env["OPENAI_BASE_URL"] = f"http://127.0.0.1:{server.port}"
    repo.create("One")
    agent = f"{CURL} {url} > answer; echo registry={url} | tee .npmrc > ~/.npmrc"

    repo.run(*command_line(agent, "--once", "--confine", "strict", gate=f"! {CURL} {url}"))

    assert endings(repo) == [LANDED]
    assert repo.git("show", "vc/landed:answer").strip() == "hello"
    assert len(server.seen) == 1


def test_killing_the_executor_leaves_no_connection_or_process(repo, server):  # noqa: F811
    repo.commit({"vc.toml": f"[sandbox]\nports = [{server.port}]"})
    repo.create("One")
    agent = f"{CURL} localhost:{server.port}/stream; sleep 60"
    executor = repo.start(*command_line(agent, "--once", "--confine", "strict"))
    wait_until(lambda: server.seen, "the agent's request")
    started = psutil.Process(executor.pid).children(recursive=True)

    executor.kill()

    assert server.was_left.wait(30)
    wait_until(lambda: not any(map(is_alive, started)), "the sandbox's processes to end")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
