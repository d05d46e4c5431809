"""SARIF 2.1, as ruff, semgrep, bandit, CodeQL and others write it."""

import re
from pathlib import Path
from posixpath import isabs, join, normpath
from urllib.parse import unquote, urlparse

from executor.discovery.findings.scan import Finding, Scan, in_repository
from storage.model import Json

NOT_PROBLEMS = ("pass", "notApplicable", "informational")
SEVERE_SCORE = 7.0  # "high", on the scale that GitHub's code scanning uses


def read_sarif(log: Json, root: Path) -> list[Scan]:
    return [_scan(run, root) for run in log["runs"]]


def _scan(run: Json, root: Path) -> Scan:
    tool, results = run["tool"], run.get("results")
    parts = [tool["driver"], *tool.get("extensions", ())]
    rules = {rule["id"]: rule for part in parts for rule in part.get("rules", ())}
    finished = all(call.get("executionSuccessful", True) for call in run.get("invocations", ()))
    return Scan(
        tool["driver"]["name"].split()[0].lower(),
        [_finding(result, run, rules, root) for result in results or () if _is_problem(result)],
        is_complete=finished and results is not None,
        category=_category((run.get("automationDetails") or {}).get("id") or ""),
    )


def _category(automation_id: str) -> str:
    """What follows the last slash names one run, unless nothing else is there: `/language:go`."""
    category, slash, last = automation_id.rpartition("/")
    return (category or last).strip("/") if slash else ""


def _is_problem(result: Json) -> bool:
    suppressions = result.get("suppressions") or ()
    waived = any(it.get("status", "accepted") == "accepted" for it in suppressions)
    gone = result.get("baselineState") == "absent"
    return result.get("kind") not in NOT_PROBLEMS and not waived and not gone


def _finding(result: Json, run: Json, rules: dict[str, Json], root: Path) -> Finding:
    rule_id = result.get("ruleId") or result.get("rule", {}).get("id")
    if not rule_id and result.get("ruleIndex", -1) >= 0:
        rule_id = run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"]
    rule = rules.get(rule_id, {})
    place = (result.get("locations") or [{}])[0].get("physicalLocation", {})
    artifact = place.get("artifactLocation", {})
    if "uri" not in artifact and artifact.get("index", -1) >= 0:
        artifact = run["artifacts"][artifact["index"]]["location"]
    line = place.get("region", {}).get("startLine")
    score = str(rule.get("properties", {}).get("security-severity", ""))
    return Finding(
        rule=str(rule_id or "unnamed"),
        file=_file(artifact, run.get("originalUriBaseIds") or {}, root),
        message=_message(result.get("message", {}), rule),
        line=int(line) if line else None,
        is_severe=bool(re.fullmatch(r"\d+(\.\d+)?", score)) and float(score) >= SEVERE_SCORE,
        former_file=in_repository(_path(artifact), root),
    )


def _file(artifact: Json, bases: Json, root: Path) -> str:
    """Its path from the repository's root, through the folders that `uriBaseId` names.

    A folder outside the repository is where another machine had it checked out.
    """
    path, unused = _path(artifact), dict(bases)
    while not isabs(path) and (artifact := unused.pop(artifact.get("uriBaseId", ""), {})):
        whole = normpath(join(_path(artifact), path))
        if "://" in _path(artifact) or (isabs(whole) and not Path(whole).is_relative_to(root)):
            break
        path = whole
    return in_repository(path, root)


def _path(artifact: Json) -> str:
    uri = artifact.get("uri", ".")
    return unquote(urlparse(uri).path if uri.startswith("file:") else uri)


def _message(message: Json, rule: Json) -> str:
    templates = rule.get("messageStrings", {})
    template = message.get("text") or templates.get(message.get("id"), {}).get("text", "")
    arguments = {str(place): str(it) for place, it in enumerate(message.get("arguments", ()))}
    return re.sub(r"\{(\d+)\}", lambda slot: arguments.get(slot[1], slot[0]), template)
