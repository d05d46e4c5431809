"""Take an agent's remarks about its run, such as "101 passed", out of a commit message.

The prompts ask for none, so this is only a safety net. It prefers a miss to the loss of a reason.
"""

import re

MOST_READ = 8000  # more than a commit's body may hold
_SUITE = r"(?:(?:the|new|existing|full|whole|unit|test|lint) )*(?:tests?|suite|gates?|checks)"
_PASSES = r"(?:(?:now|still|all|are|is) )*(?:pass(?:e[sd]|ing)?|green)"
TEST_RESULT = re.compile(
    rf"(?i)(?:(?<![\w`'\"])\d[\d,/]* (?:{_SUITE} )?|(?:^[-* ]*|\ball ){_SUITE} ){_PASSES}"
    r"(?= ?[.,;:!()]|$| in \d| (?:with (?:no|\d+)|and|now|again|locally|after)\b)"
    rf"|\ball \d[\d,]* {_SUITE} {_PASSES}\b|^(?:I )?ran \d[\d,]* tests\b"
)
TEST_RUN = re.compile(r"(?i)[-* ]*(I )?(ran|verified|tested|tests?:)")
REPAIR = re.compile(
    r"(?i)(^[-* ]*|: )(I )?(also )?(resolv|fix|address|repair)\w* "
    r"((the|a|all|merge|failing|failed|broken) )*"
    r"(conflicts?|tests?|gates?|lint(er|ing)?|review(er's|er)?|feedback)"
    r"( (errors?|failures?|warnings?|markers|comments?|feedback))?([.,;:]|$| (in|with|by|and)\b)"
)
SENTENCE_END = re.compile(r"((?<=[.!?])\s+|\n(?=[-*A-Z\d]))")
CLAUSE_START = re.compile(r"[,;]\s|\sand\s|\s[-—]\s")
CODE_OR_PROSE = re.compile(r"(?ms)(^```.*?^```|^(?: {4}|\t)[^\n]*|\n\s*?\n)")


def without_chatter(text: str, *, after_repair: bool) -> str:
    """Drop test results and, from a repair's report, the sentences about the repair itself."""
    parts = CODE_OR_PROSE.split(text[:MOST_READ])
    parts[::2] = [_cleaned(prose, after_repair) for prose in parts[::2]]
    return "".join(parts).strip()


def is_about_a_repair(sentence: str) -> bool:
    return bool(REPAIR.search(sentence[:MOST_READ]))


def are_both_about_conflicts(earlier: str, later: str) -> bool:
    """Whether conflicts are what the change itself is about, such as those between settings."""
    return all("conflict" in text.lower() for text in (earlier, later))


def _cleaned(prose: str, after_repair: bool) -> str:
    pieces = SENTENCE_END.split(prose)
    kept = (
        (_without_test_result(sentence), gap)
        for sentence, gap in zip(pieces[::2], [*pieces[1::2], ""], strict=True)
        if not (after_repair and is_about_a_repair(sentence))
    )
    return "".join(sentence + gap for sentence, gap in kept if sentence or "\n" in gap)


def _without_test_result(sentence: str) -> str:
    """Cut the sentence at the clause that gives a test result."""
    for aside in re.findall(r"\s*\([^()]*\)", sentence):
        if TEST_RESULT.search(aside):
            sentence = sentence.replace(aside, "")
    if not (result := TEST_RESULT.search(sentence.replace("\n", " "))):
        return sentence
    clauses = [found.start() for found in CLAUSE_START.finditer(sentence, 0, result.start())]
    return f"{sentence[: clauses[-1]]}." if clauses and not TEST_RUN.match(sentence) else ""
