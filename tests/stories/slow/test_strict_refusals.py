"""What strict confinement refuses is named, and costs no attempt. No request leaves the proxy."""

import json
import socket
import sys

import pytest

from executor.sandbox.bubblewrap import why_unavailable
from tests.support.executing import by_run, drain, endings

pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason="needs bubblewrap")
STRICT = ("--confine", "strict")
FETCH = f"{sys.executable} -c 'import urllib.request as it; it.urlopen(\"http://data.invalid\")'"


def warnings(repo):
    return "\n".join(it["message"] for it in repo.vc("report")["warnings"])


def test_a_baseline_that_is_refused_a_host_files_nothing(repo):
    repo.create("One")

    done = drain(repo, "touch new", *STRICT, gate=f"{FETCH} 2>/dev/null", status=1)

    assert 'allow_hosts = ["data.invalid' in done.stdout + done.stderr
    assert (len(repo.bd("list")), repo.runs()) == (1, [])


def test_the_line_for_a_hidden_file_lets_the_gate_pass(repo):
    (prices := repo.home / "old prices").write_text("3")
    repo.create("One")
    line = f"readable = {json.dumps([str(prices)])}"

    done = drain(repo, "touch new", *STRICT, gate=f"cat '{prices}'", status=1)
    assert line in done.stdout + done.stderr
    repo.write({"vc.toml": f"[sandbox]\n{line}\n"})
    drain(repo, "touch new", *STRICT, gate=f"cat '{prices}'")

    assert (len(repo.bd("list", "--all")), endings(repo)) == (1, [("landed", None)])


def test_a_change_that_needs_a_host_waits_for_a_person_and_other_work_lands(repo):
    repo.write({"vc.toml": "repairs = 0\n"})
    repo.create("Fetch")
    repo.create("Other")
    gate = f"[ ! -e fetches ] || {FETCH}"

    drain(repo, by_run(Fetch="touch fetches"), *STRICT, gate=gate)

    assert sorted(endings(repo)) == [("held", "question"), ("landed", None)]
    assert "fetches" not in repo.git("ls-tree", "--name-only", "vc/landed")
    [line] = [it for it in warnings(repo).splitlines() if it.startswith("allow_hosts")]
    [asking] = (run for run in repo.runs() if run["outcome"] == "held")
    assert asking["saved_ref"]
    assert line in repo.run("vc", "show", asking["id"]).stdout


def test_a_refusal_that_a_green_gate_has_too_or_the_agent_alone_excuses_nothing(repo):
    repo.write({"vc.toml": "repairs = 0\nmax_attempts = 1\n"})
    repo.create("One")
    agent = f"{FETCH.replace('data', 'other')}; touch broken"

    drain(repo, agent, *STRICT, gate=f"{FETCH}; cat /etc/no-such-file; [ ! -e broken ]")

    assert endings(repo) == [("failed", "gate")]
    assert "other.invalid" in warnings(repo)
    assert "no-such-file" not in warnings(repo)


def test_a_baseline_that_passes_a_limit_files_nothing(repo):
    repo.write({"vc.toml": "[sandbox]\nmax_processes = 20\n"})
    repo.create("One")

    done = drain(repo, "touch new", gate="for i in $(seq 30); do sleep 20 & done; wait", status=1)

    assert "max_processes" in done.stdout + done.stderr
    assert (len(repo.bd("list")), repo.runs()) == (1, [])


def test_the_line_for_a_port_that_listens_lets_the_gate_pass(repo):
    repo.create("One")
    with socket.create_server(("127.0.0.1", 0)) as database, socket.socket() as idle:
        idle.bind(("127.0.0.1", 0))
        port, idle_port = database.getsockname()[1], idle.getsockname()[1]
        connect = "import socket, sys; socket.create_connection(('127.0.0.1', sys.argv[1]))"
        gate = (
            f'for p in {idle_port} {port}; do {sys.executable} -c "{connect}" $p 2>/dev/null'
            " || { echo connect ECONNREFUSED 127.0.0.1:$p; false; }; done"
        )

        done = drain(repo, "touch new", *STRICT, gate=gate, status=1)
        assert f"ports = [{port}]" in done.stdout + done.stderr
        repo.write({"vc.toml": f"[sandbox]\nports = [{port}]\n"})
        drain(repo, "touch new", *STRICT, gate=gate)

    assert (len(repo.bd("list", "--all")), endings(repo)) == (1, [("landed", None)])


def test_a_refused_write_names_the_file_and_not_the_shell_that_complains(repo):
    (prices := repo.home / "prices").write_text("3")
    repo.write({"vc.toml": f"[sandbox]\nreadable = {json.dumps([str(prices)])}\n"})
    repo.create("One")

    done = drain(repo, "touch new", *STRICT, gate=f"/bin/sh -c 'echo 4 > {prices}'", status=1)

    assert f"writable = {json.dumps([str(prices)])}" in done.stdout + done.stderr


def test_a_line_that_would_show_keys_comes_with_a_warning(repo):
    (repo.home / ".ssh").mkdir()
    (key := repo.home / ".ssh/dummy").write_text("not a key")
    repo.create("One")

    drain(repo, f"cat {key}; touch new", *STRICT)

    assert f"allowing {key} gives your keys" in warnings(repo)
