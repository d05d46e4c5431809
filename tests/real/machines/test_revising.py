"""`vc revise` on a machine that did not do the work."""

from tests.support.executing import by_run, pause, while_paused
from tests.support.machines import TARGET, drain, finish, start, violations

GATE = "test ! -e app || test -e lib"
AGENT = by_run(Lib="echo $VC_ATTEMPT >> lib", App_1="touch app", App="exit 1")


def test_one_machine_lands_another_revises_and_a_third_carries_on(team, north, south):
    lib, app = north.create("Lib", "-p", "0"), north.create("App", "-p", "1")
    free = north.create("Free")
    drain(north, AGENT, gate=GATE)
    south.write({"vc.toml": 'remote = "origin"\n'})

    done = south.vc("revise", lib, "-m", "lib:1: Count on")

    assert [it["issue"] for it in done["dependents"]] == [app]
    assert (done["comments"][0]["quote"], team.landings()) == (">    1 | 1", [free])
    drain(team.clone("east"), AGENT, gate=GATE)
    assert team.landings() == [free, lib, app]
    assert team.remote.git("show", f"{TARGET}:lib") == "1\n2"
    assert violations(north) == violations(south) == {}


def test_an_executor_elsewhere_does_not_put_the_landing_back(team, north, south):
    lib, slow = north.create("Lib", "-p", "0"), north.create("Slow")
    south.write({"vc.toml": 'remote = "origin"\n'})
    executor = start(north, by_run(Lib="echo $VC_ATTEMPT >> lib", Slow=f"{pause(north)}; touch x"))
    with while_paused(north):
        south.vc("revise", lib, "-m", "Count on")

    finish(executor)

    assert team.landings() == [slow, lib]
    assert team.remote.git("show", f"{TARGET}:lib") == "1\n2"
    assert violations(north) == {}
