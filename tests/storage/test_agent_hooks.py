"""The hooks that Beads installs for agents, called as the agents call them."""

import json
import sys

import pytest


def context_in(output, event):
    answer = json.loads(output)["hookSpecificOutput"]
    assert answer["hookEventName"] == event
    return answer["additionalContext"]


@pytest.fixture
def codex(bd, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def codex(event, session="one", message=None, status=0):
        (tmp_path / "event").write_text(message or json.dumps({"session_id": session}))
        with (tmp_path / "event").open() as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            return bd.run("codex-hook", event, status=status)

    return codex


def test_prime_answers_as_a_session_start_hook(bd):
    bd("remember", "Prices are in cents")

    def primed(*flags):
        return context_in(bd.run("prime", "--hook-json", *flags).out, "SessionStart")

    assert primed() + "\n" == bd.run("prime").out
    assert "bd sync" in primed()
    assert "bd ready" in primed("--stealth")
    assert "bd sync" not in primed("--stealth")
    assert primed("--memories-only") == "## Memories\n- [prices-are-in-cents] Prices are in cents"


def test_codex_is_told_at_the_start_and_once_after_compacting(codex):
    assert "bd ready" in context_in(codex("SessionStart").out, "SessionStart")
    assert [codex(it).out for it in ("UserPromptSubmit", "PreCompact", "PostCompact")] == [""] * 3
    assert codex("UserPromptSubmit", session="../another").out == ""
    assert "bd ready" in context_in(codex("UserPromptSubmit").out, "UserPromptSubmit")
    assert codex("UserPromptSubmit").out == ""


def test_a_bad_event_fails_without_the_status_that_blocks_a_prompt(codex):
    assert "as JSON" in codex("UserPromptSubmit", message="[", status=1).err
    assert "SessionStart" in codex("Lunch", status=1).err


def test_hooks_pass_in_a_project_with_no_tracker(bd, codex, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("plain"))
    assert context_in(bd.run("prime", "--hook-json").out, "SessionStart") == ""
    assert codex("SessionStart").out == ""
