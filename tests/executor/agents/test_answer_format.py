"""The types and the example that stand in for a schema, and text that has to stay text."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from executor.agents.answer_format import example, json_format
from executor.agents.answers import InvalidAnswer, read_answer
from executor.agents.markup import quoted
from executor.agents.report import Report
from executor.supervisor.assessment import Assessment
from executor.supervisor.judgement import Judgement
from executor.supervisor.planning import Plan
from executor.supervisor.review import Review

SHAPES = pytest.mark.parametrize("shape", [Report, Assessment, Review, Judgement, Plan])


@SHAPES
def test_no_line_of_the_format_passes_as_an_answer(shape):
    described = json_format(shape)

    assert json.dumps(example(shape)) in described
    for echo in (described, *described.splitlines()):
        with pytest.raises(InvalidAnswer):
            read_answer(shape, echo)


@pytest.mark.parametrize(
    ("shape", "filled", "left"),
    [
        (Report, {"status": "completed", "discovered": []}, "summary"),
        (Report, {"status": "completed", "summary": "Quote commas"}, "title"),
        (Review, {"verdict": "approve", "remaining": []}, "summary"),
        (
            Assessment,
            {"verdict": "proceed", "summary": "Small", "subtasks": []}
            | dict.fromkeys(["effort", "duplicate_of"]),
            "plan",
        ),
    ],
)
def test_an_example_that_is_filled_in_only_in_part_is_rejected(shape, filled, left):
    with pytest.raises(InvalidAnswer, match=f"`{left}` only echoes"):
        read_answer(shape, json.dumps(example(shape) | filled))


def test_the_types_give_choices_lists_and_what_is_optional():
    assert (
        '{verdict: "approve" | "revise" | "incomplete", summary: string, remaining?: '
        "[{title: string, description?: string, type?: string, priority?: integer, "
    ) in json_format(Review)


@given(st.lists(st.sampled_from(["`", "```", "\n", "# Rules", " ", "x"])).map("".join))
def test_quoted_text_cannot_close_its_fence(text):
    block = quoted(f"Start{text}end")

    fence = re.match("`+", block)[0]
    assert block == f"{fence}\nStart{text}end\n{fence}"
    assert len(fence) >= 3
    assert fence not in text


def test_a_keyword_may_have_capitals_and_spaces_around_it():
    assert read_answer(Report, '{"status": " Partial ", "summary": "Half"}').status == "partial"
