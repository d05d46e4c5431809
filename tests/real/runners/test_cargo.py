"""The list of results from `cargo test`."""

import re

import pytest


def crate(name, source, folder=""):
    manifest = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'
    return {f"{folder}Cargo.toml": manifest, f"{folder}src/lib.rs": source}


def untimed(log):
    return re.sub(r"\d+\.\d+s", "", log)


ONE = "#[test] fn one() {}\n"
EVERY_KIND = """\
/// ```
/// assert_eq!(the_tax::rate(), 20);
/// ```
pub fn rate() -> u8 { 20 }
/// ```ignore
/// never
/// ```
pub fn later() {}
#[cfg(test)]
mod tests {
    #[test] fn adds() { print!("no newline") }
    #[test] fn rounds() { panic!("off by one") }
    #[test] #[ignore = "later"] fn refunds() {}
    #[test] #[should_panic] fn refuses() { panic!() }
}
"""


@pytest.mark.parametrize("flags", ["", "-q", "--color=always -- --nocapture --test-threads=1"])
def test_every_kind_of_result_in_a_workspace_is_listed(project, flags):
    project.write(crate("the-tax", EVERY_KIND, "tax/") | crate("cart", ONE, "cart/"))
    project.write({"Cargo.toml": '[workspace]\nmembers = ["tax", "cart"]\n'})
    project.write({"cart/tests/whole.rs": ONE})

    ran = project.gate(f"cargo test --no-fail-fast {flags}")

    assert (ran.status, ran.unfinished) == (101, [])
    assert "off by one" in ran.log
    assert ("adds" in ran.log, "Compiling" in ran.log) == (flags != "-q",) * 2
    doctests = {name: status for name, status in ran.tests.items() if name.endswith("doctest")}
    # Older versions give a doctest's file from its package, and not from the workspace.
    assert {name.removeprefix("tax/"): status for name, status in doctests.items()} == {
        "src/lib.rs::rate::doctest": "passed",
        "src/lib.rs::later::doctest": "skipped",
    }
    assert ran.tests == doctests | {
        "cart/src/lib.rs::one": "passed",
        "cart/tests/whole.rs::one": "passed",
        "tax/src/lib.rs::tests::adds": "passed",
        "tax/src/lib.rs::tests::rounds": "failed",
        "tax/src/lib.rs::tests::refunds": "skipped",
        "tax/src/lib.rs::tests::refuses": "passed",
    }


def test_the_log_is_as_it_was_and_nothing_is_built_again(project):
    project.write(crate("cart", ONE))
    project.plain("cargo test")

    ran = project.gate("cargo test")

    assert untimed(ran.log) == untimed(project.plain("cargo test")[1])


def test_output_that_is_redirected_goes_where_it_was_sent(project):
    project.write(crate("cart", ONE))

    ran = project.gate("cargo test --lib > out")

    assert ran.tests == {"one": "passed"}
    assert "Running" in ran.log
    assert (project.path / "out").read_text().startswith("\nrunning 1 test\ntest one ... ok\n")


def test_a_binary_that_exits_early_is_unfinished(project):
    project.write(crate("cart", "#[test] fn cut() { std::process::exit(0) }\n"))
    project.write({"tests/whole.rs": ONE})

    ran = project.gate("cargo test")

    assert (ran.status, ran.tests) == (0, {"tests/whole.rs::one": "passed"})
    assert ran.unfinished == ["cargo test (src/lib.rs of cart)"]


def test_a_server_that_a_test_leaves_running_does_not_hold_the_gate_up(project):
    server = "until [ -e stop ]; do sleep 0.1; done"
    spawn = f'std::process::Command::new("sh").args(["-c", "{server}"]).spawn().unwrap();'
    project.write(crate("cart", f"#[test] fn serves() {{ {spawn} }}\n"))

    ran = project.gate("cargo test --lib > out 2>&1; touch stop")

    assert ran.tests == {"src/lib.rs::serves": "passed"}


def test_a_manifest_elsewhere_gives_whole_paths(project):
    project.write(crate("cart", ONE, "cart/"))

    ran = project.gate("cargo test --lib --manifest-path cart/Cargo.toml")

    assert ran.tests == {"cart/src/lib.rs::one": "passed"}
