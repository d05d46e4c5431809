"""What is posted does nothing and holds no secret, and what is read hides nothing."""

import random
import re
from base64 import b64encode

import pytest
from markdown_it import MarkdownIt

from executor.forge.model import Comment
from executor.forge.text import BREAK, code_block, inert, key_of, marked, visible, without_secrets

PIECES = (
    *("@sam", "#1", "!2", "GH-3", "<!-- vc:status:1 -->", "<!--", "<b>", "<details>", "&#64;sam"),
    *("![a](b)", "[a]: b", "```", "```py", "~~~", "`", "\\", "> ", "- ", "    ", " ", "x", "\r"),
    *("\n",) * 6,
)


@pytest.mark.parametrize("wrap", [inert, code_block])
def test_no_text_acts_hides_or_swallows_what_follows_it(wrap):
    chance, parser = random.Random(1), MarkdownIt()
    for _ in range(2000):
        said = "".join(chance.choices(PIECES, k=chance.randint(1, 14)))

        posted = wrap(said)

        page = parser.render(f"{posted}\n\nOurs")
        assert not re.search(r"\B@sam|#1|!2|\bGH-3|<!--", posted), said
        assert not re.search(r"\B@sam|<(b|details|img|a)\b", page), said
        assert page.endswith("<p>Ours</p>\n"), said


@pytest.mark.parametrize(
    "said",
    [
        "Should `price_of()` round a < b, or mail a@b.example?\n\n- yes\n- *no*",
        "Try:\n```c\n#include <stdio.h>\nf(x[0](y));\n```\nSee https://example.com/a#top",
        "The token: expired. max_tokens=4096, in commit " + "a1" * 20,
    ],
)
def test_harmless_text_is_unchanged(said):
    assert inert(said) == said


def test_inert_text_reads_the_same():
    said = "@sam: fixes #1, a/b#2 and https://forge.example/a/b/issues/3 in List<int>\n/close"

    assert inert(said).count(BREAK) == 6
    assert inert(said).replace(BREAK, "") == said


@pytest.mark.parametrize(
    ("said", "posted"),
    [
        ("got ghp_" + "a1" * 18 + ".", "got [secret]."),
        ("ghp_" + "a" * 36, "[secret]"),
        ("DB_PASS=swordfish SECRET_KEY_BASE=abcdef", "DB_PASS=[secret] SECRET_KEY_BASE=[secret]"),
        ("psql --password swordfish db", "psql --password [secret] db"),
        ("curl -s -u me:swordfish x", "curl -s -u [secret] x"),
        ("password: swordfish\nnext", "password: [secret]\nnext"),
        ("sent token " + "a1" * 20, "sent token [secret]"),
        ("AKIA" + "A1" * 8, "[secret]"),
        ("postgres://me:p@ss@db/shop", "postgres://[secret]@db/shop"),
        ("Authorization: Basic abc\nnext", "Authorization: [secret]\nnext"),
        ("export DB_PASSWORD=swordfish now", "export DB_PASSWORD=[secret] now"),
        ('{"api_key": "open sesame"}', '{"api_key": [secret]}'),
        ("a\n-----BEGIN RSA PRIVATE KEY-----\nMIIE\ncut off", "a\n[secret]"),
        ("it said plain-looking", "it said [secret]"),
        (b64encode(b"plain-looking").decode(), "[secret]"),
        ("login failed for hunter-two", "login failed for [secret]"),
    ],
)
def test_secrets_are_removed(said, posted, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "plain-looking")
    monkeypatch.setenv("SHOP_DATABASE", "postgres://me:hunter-two@db/shop")

    assert without_secrets(said) == posted


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("a <!-- b\nc --> d", "a  d"),
        ("a\n\n<!-- b\n\nc -->\nd", "a\n\n\nd"),
        ("a\n\n<!-- never closed\n\nb", "a"),
        ("a\n\n<div>\n<!-- b\n\nc -->\n\nd", "a"),
        ("a[^1]\n\n[^1]: b c\n[^2]: d e", "a[^1]\n\n[^1]: b c"),
        ("|a|b|\n|-|-|\n|c|d\\|e|f|\n|g|h|", "|a|b|\n|-|-|\n|c|d\\|e|\n|g|h|"),
        ("a \\`<!-- b -->`", "a \\``"),
        ("<div>\n`<!-- b -->`\n</div>", "``"),
        ("a\u200b\u202e\U000e0041b&#xE0041;&#8203;&amp;", "ab&amp;"),
        ("a\n\n[//]: # (b)\n[c]: https://d.example 'e'", "a"),
        ("[a]\n\n[a]: https://d.example 'e'", "[a]\n\n[a]: https://d.example"),
        ('![b](a.png "c") [d](e "f") [](g)', "![](a.png) [d](e)"),
        ('a <span hidden>b</span><img alt="c" src="d.png"> <i title="e">f</i>', "a d.png f"),
        ("```py b\n<!-- a -->\n```", "```py\n<!-- a -->\n```"),
        ("`<!-- a -->` and 1 < 2 > 0\r\n\r\n    <b>", "`<!-- a -->` and 1 < 2 > 0\n\n    <b>"),
        ("<details><summary>Log</summary>\n\nboom\n\n</details>", "Log\n\nboom"),
    ],
)
def test_only_what_a_reader_sees_is_kept(written, seen):
    assert visible(written) == seen


def test_a_post_is_ours_by_its_marker_and_its_author_together():
    def key(author, body):
        return key_of(Comment(1, author, body, 0, 0), "Olive")

    body = marked("reply:a b-->", "Done")

    assert key("olive", body) == "reply:a b-->"
    assert [key("sam", body), key("olive", "Done"), key("olive", f"> {body}\nNo")] == [None] * 3


@pytest.mark.parametrize("markup", ["a <!--", "![", "a <?", "<b>"])
def test_a_paragraph_with_too_much_markup_is_left_out_and_named(markup):
    shown = visible(f"Before\n\n{markup * 10_000}\n\nAfter")

    assert shown == "Before\n\n(A paragraph with over 500 tags and links is left out.)\n\nAfter"
