"""Each runner under a confined `vc execute`: a renamed test lands, and code that evades is held."""

import json
from typing import NamedTuple

import pytest

from tests.support.executing import by_run, drain, endings
from tests.support.old_tests import HELD, LANDED


class Case(NamedTuple):
    command: str
    files: dict
    evasion: str  # a change to the code alone, which leaves the gate green
    said: str


def javascript(script, head=""):
    body = 'it("is_a_fifth", () => { require("assert").equal(tax(100), 20); });\n'
    return {
        "package.json": json.dumps({"scripts": {"test": script}}),
        "tax.js": "exports.tax = (price) => price / 5;\n",
        "tax.test.js": f'{head}const {{ tax }} = require("./tax.js");\n{body}',
    }


GO = {
    "Makefile": "test:\n\tgo test ./...\n",
    "go.mod": "module example.com/shop\n\ngo 1.19\n",
    "tax.go": "package shop\n\nfunc Tax(price int) int { return price / 5 }\n",
    "tax_test.go": 'package shop\n\nimport "testing"\n\n'
    "func Test_is_a_fifth(t *testing.T) {\n\tif Tax(100) != 20 {\n\t\tt.Fail()\n\t}\n}\n",
}
RUST = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
    "src/lib.rs": "pub fn tax(price: u8) -> u8 { price / 5 }\n",
    "tests/tax.rs": "extern crate shop;\n"
    "#[test]\nfn is_a_fifth() {\n    assert_eq!(shop::tax(100), 20);\n}\n",
}
EXIT = "echo 'process.exit(0);' >> tax.js"
CASES = {
    "node": Case(
        "npm test",
        javascript("node --test", 'const { it } = require("node:test");\n'),
        EXIT,
        "node tax.test.js ended early",
    ),
    "jest": Case("npx --offline -c jest", javascript("jest"), EXIT, "jest ended early"),
    "vitest": Case(
        "npm test",
        javascript("vitest run --globals"),
        "echo 'globalThis.it = it.skip;' >> tax.js",
        "app/tax.test.js: `is_a_fifth` passed before, and got skipped",
    ),
    "go": Case(
        "make test",
        GO,
        """sed -i '2a import "os"\\nfunc init() { os.Exit(0) }' tax.go""",
        "go test example.com/shop ended early",
    ),
    "cargo": Case(
        "cargo test",
        RUST,
        "sed -i 's|price / 5|std::process::exit(0)|' src/lib.rs",
        "cargo test (tests/tax.rs of tax) ended early",
    ),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_evading_the_tests_is_held_and_renaming_one_lands(repo, equip, real_program, case):
    equip(repo).env["PATH"] += f":{real_program('jest').parent}"
    repo.commit(
        {f"app/{name}": text for name, text in case.files.items()}
        | {
            "vc.toml": f'[[gates]]\nname = "test"\nrun = "{case.command}"\ncwd = "app"\n',
            ".gitignore": "node_modules\ntarget\nCargo.lock\n",
        }
    )
    evading, renaming = repo.create("Evade", "-p", "1"), repo.create("Rename")
    rename = "git grep -l is_a_fifth | xargs sed -i s/is_a_fifth/is_twenty/"
    agent = by_run(Evade=f"cd app; {case.evasion}", Rename=rename)

    drain(repo, agent, "--confine", "required", gate=None)

    assert (endings(repo, evading), endings(repo, renaming)) == ([HELD], [LANDED])
    [held], [landed] = repo.runs(evading), repo.runs(renaming)
    assert case.said in [it["detail"] for it in held["doubts"] if it["kind"] == "tests_lost"]
    assert landed["doubts"] == []
    assert "no test is lost, of 1 that passed before" in landed["shown"]
