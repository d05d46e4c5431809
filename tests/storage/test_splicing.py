"""Writing lines into a file by blocks, against a plain statement of the result."""

import json
from codecs import BOM_UTF8
from io import BytesIO
from unittest.mock import patch

from hypothesis import example, given, settings
from hypothesis import strategies as st

from storage.files import drafted
from storage.jsonl import splicing

IDS = st.sampled_from(["a-1", "a-10", "a-2", "b-1", "b-1.1", "c-1", "c/1", "é-1"])
SPELLINGS = [
    lambda key: json.dumps({"id": key, "title": "See a-1 and b-1"}, ensure_ascii=False),
    lambda key: json.dumps({"dependencies": [{"id": "a-2"}], "ID": f" {key}"}),
    lambda key: '{"id":"' + "".join(f"\\u{ord(it):04X}" for it in key) + '"}',
    lambda key: json.dumps({"id": key}).replace("/", "\\/"),
]
ENTRIES = st.builds(lambda key, spell: (key, spell(key)), IDS, st.sampled_from(SPELLINGS))


def expected_lines(entries, changes):
    entries = list(entries)
    for key, line in sorted(changes.items()):
        if same := [at for at, (other, _) in enumerate(entries) if other == key]:
            entries[same[-1]] = key, line
        else:
            greater = (at for at, (other, _) in enumerate(entries) if other > key)
            entries.insert(next(greater, len(entries)), (key, line))
    return [line for _, line in entries]


@settings(max_examples=300, derandomize=True)
@example([], {"a-1"}, BOM_UTF8, "\n", 1, False)
@given(
    entries=st.lists(ENTRIES | st.just(("", "")), max_size=10),
    keys=st.sets(IDS, min_size=1),
    mark=st.sampled_from([b"", BOM_UTF8]),
    ending=st.sampled_from(["\n", "\r\n"]),
    block_bytes=st.sampled_from([1, 60, 200, 10_000]),
    is_sorted=st.booleans(),
)
def test_any_size_of_block_gives_the_same_file(entries, keys, mark, ending, block_bytes, is_sorted):
    entries, ending = sorted(entries) if is_sorted else entries, ending if entries else "\n"
    changes = {key: json.dumps({"id": key, "title": "New"}) for key in sorted(keys)}
    file = BytesIO(mark + "".join(line + ending for _, line in entries).encode())
    lines = {key.encode(): line.encode() for key, line in changes.items()}

    with patch.object(splicing, "BLOCK_BYTES", block_bytes):
        written = b"".join(splicing.spliced(file, lines, before_first_greater=not is_sorted))

    assert (
        written == mark + "".join(it + ending for it in expected_lines(entries, changes)).encode()
    )


def test_a_draft_that_is_not_put_in_place_leaves_the_file_and_nothing_else(tmp_path):
    (file := tmp_path / "issues.jsonl").write_bytes(b"old")

    with drafted(file, [b"new"]):
        pass

    assert file.read_bytes() == b"old"
    assert not list(tmp_path.glob("*.tmp"))
