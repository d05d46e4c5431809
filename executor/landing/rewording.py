"""Say the same thing in the other forms that a commit-msg hook may want."""

import textwrap
from collections.abc import Iterator
from itertools import product

from executor.landing.body import WIDTH
from executor.landing.message import Message
from executor.landing.style import GREATEST_LENGTH, USUAL_LENGTH, Subject
from executor.landing.subject import shortened, type_of

LENGTHS = (GREATEST_LENGTH, USUAL_LENGTH, 50)


def rewordings(message: Message, kind: str) -> Iterator[Message]:
    """Yield the message in each form, the least changed first. No form loses or invents a word.

    `kind` is the Conventional Commits type to give a subject that has none.
    """
    subject = Subject.parse(message.subject)
    forms = dict.fromkeys(_forms(subject, kind))
    with_subject = f"{textwrap.fill(subject.text, WIDTH)}\n\n"  # for the body, if it has to be cut
    yield message
    for body, form, length in product((message.body, _narrow(message.body)), forms, LENGTHS):
        room = length - len(form.head)
        text = shortened(form.text, room, room)
        whole = body if text == form.text else (with_subject + body).strip()
        yield message._replace(subject=form.head + text, body=whole)


def _forms(subject: Subject, kind: str) -> Iterator[Subject]:
    """Yield the subject with and without a type and a scope, in either case, with no full stop."""
    subject = subject._replace(text=subject.text.rstrip(".") or subject.text)
    own_type = type_of(subject)
    scope = subject.scope if own_type else subject.prefix.lower()
    typed = subject._replace(prefix=own_type or kind, scope=scope, text=_not_capital(subject))
    capital = subject.text[0].upper() + subject.text[1:] if subject.starts_with_a_word else None
    yield subject
    if subject.prefix:
        yield subject._replace(text=typed.text)
    yield from (typed, typed._replace(scope=""))
    yield typed._replace(scope="", text=subject.text.lower())
    yield typed._replace(scope="", text=capital or subject.text)
    yield Subject("", "", "", capital or subject.text)


def _not_capital(subject: Subject) -> str:
    """A name such as `CSV` keeps its case in backticks, which commitlint skips."""
    first, space, rest = subject.text.partition(" ")
    if not first[:1].isupper():
        return subject.text
    return (first.lower() if subject.starts_with_a_word else f"`{first}`") + space + rest


def _narrow(body: str) -> str:
    """Break the lines that wrapping keeps whole, such as code and addresses."""
    return "\n".join(textwrap.fill(line, WIDTH) for line in body.split("\n"))
