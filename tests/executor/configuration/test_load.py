import pytest

from executor.configuration.durations import format_duration, parse_duration
from executor.configuration.load import load_settings
from executor.errors import UsageError

CLEAN = """\
agent = "tidy"
idle_timeout = "90s"

[agents.tidy]
kind = "command"
command = "ruff check --fix ."
labels = ["lint"]

[[gates]]
name = "test"
run = "pytest -q"

[sandbox]
copy = [".env"]
env = { TEST_DB = "test_{slot}" }
"""


def load(folder, content, flags=None):
    (folder / "vc.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(folder, flags)


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("idle_timeout", "Idle-Timeout").replace("[[gates]]", "[[Gates]]"),
        CLEAN.replace('"command"', '"Command"').replace("90s", "1M 30S"),
        CLEAN.replace('["lint"]', '"lint"').replace('[".env"]', '".env"'),
    ],
)
def test_a_file_as_people_type_it_means_the_same(tmp_path, typed):
    assert load(tmp_path, typed) == load(tmp_path, CLEAN)


def test_a_flag_beats_the_file_and_leaves_the_rest(tmp_path):
    flags = {"idle_timeout": "2m", "sandbox": {"root": "/x"}, "agent": None}

    settings = load(tmp_path, CLEAN, flags)

    assert (settings.idle_timeout, settings.agent) == (120, "tidy")
    assert (str(settings.sandbox.root), settings.sandbox.copied) == ("/x", [".env"])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[sandbox]\ncopi = []", "sandbox.copi: unknown key. Did you mean `copy`?"),
        ("[sandbox]\nmax_attempts = 1", "Move it above the first [table]"),
        ('[[gates]]\nname = "a"', "gates[1].run: this key is required"),
        ('[agents.a]\nkind = "command"', "needs a `command`"),
        ("timeout = 30", "not a duration such as 90s"),
        ('commit_subject = "{name}"', "its fields are {id}"),
        ('[sandbox]\ncopy = ["../secret"]', "inside the repository"),
        ("gates = []", "--no-gates"),
        ("repairs = 1\nRepairs = 2", "twice"),
        ("agent = claude", "line 1"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        ("a = " + "[" * 5000, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_file_names_its_fault(tmp_path, content, words):
    with pytest.raises(UsageError) as refusal:
        load(tmp_path, content)
    assert words in str(refusal.value)


@pytest.mark.parametrize("spelled", ["0.5s", "45s", "1m30s", "20m", "8h", "26h5m"])
def test_durations_are_spelled_as_they_are_read(spelled):
    assert format_duration(parse_duration(spelled)) == spelled
