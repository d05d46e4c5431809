"""The morning's review, in Chromium. The agent is scripted."""

from importlib import import_module

from tests.real import test_dashboard
from tests.real.forge import conftest as forges
from tests.stories.test_sure import issues, record
from tests.support.executing import WRITE_A_FILE, by_run, drain
from tests.support.repo import PATIENCE
from tests.support.revising import keeping_prompts, prompt_of

MARKUP = "<img src=x onerror=alert(1)>"
PRICES = "".join(f"PRICE_{number} = {number}\n" for number in range(1, 41))

browser, page = test_dashboard.browser, test_dashboard.page
description, github = forges.description, forges.github


def expect(locator):
    playwright = import_module("playwright.sync_api")  # `browser` puts it on the path
    playwright.expect.set_options(timeout=PATIENCE * 250)
    return playwright.expect(locator)


def review(page):
    page.locator("nav").get_by_role("link", name="Review").click()


def reading(page, title):
    expect(page.locator(".work h2")).to_contain_text(title)


def confirm(page, key):
    page.keyboard.press(key)
    page.locator("dialog button.primary").click()


def test_landings_are_read_ticked_and_accepted_by_keys_alone(repo, page):
    one, two, doubtful = map(repo.create, ("One", "Two", "Three"))
    drain(repo, gate=None)
    record(repo, doubtful, "unpinned", MARKUP)
    review(page)

    reading(page, "Three")
    expect(page.get_by_text(f"unpinned: {MARKUP}")).to_be_visible()
    page.keyboard.press("j")
    reading(page, "One")
    page.keyboard.press("x")
    reading(page, "Two")
    page.reload()
    reading(page, "Two")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(1)
    page.keyboard.press("a")
    page.locator("dialog button.primary").press("Enter")

    expect(page.get_by_role("heading", name="2 waiting")).to_be_visible()
    reading(page, "Two")
    found = repo.vc("report")
    assert (issues(found["accepted"]), issues(found["landed"])) == ([one], [doubtful, two])

    confirm(page, "u")
    expect(page.locator(".queue")).to_contain_text("undone")
    assert repo.show(two)["status"] != "closed"


def test_comments_on_lines_outlast_a_reload_and_reach_the_agent(repo, page, tmp_path):
    repo.commit({"prices.py": PRICES, "old.txt": PRICES.lower()})
    issue = repo.create("Raise a price")
    edit = f"sed -i 's/= 20$/= \"{MARKUP}\"/' prices.py; git mv old.txt new.txt"
    drain(repo, f"{edit}; printf '\\0' > logo.png", gate=None)
    review(page)

    expect(page.locator(".added .syntax-string")).to_have_text(f'"{MARKUP}"')
    expect(page.get_by_text("old.txt → new.txt")).to_be_visible()
    expect(page.get_by_text("A binary file.")).to_be_visible()
    expect(page.get_by_text("PRICE_1 = 1", exact=False)).to_have_count(0)
    page.get_by_role("button", name="Show 16 unchanged lines").click()
    expect(page.get_by_text("PRICE_1 = 1")).to_be_visible()
    for line, words in (("line 20", "Just a number, thanks"), ("removed line 20", "It was right")):
        page.get_by_role("button", name=f"Comment on {line}").click()
        page.keyboard.type(words)
    test_dashboard.look(page, tmp_path / "review")
    page.reload()
    expect(page.get_by_label("Your comment on line 20")).to_have_value("Just a number, thanks")
    confirm(page, "r")

    expect(page.get_by_text("Nothing waits for review.")).to_be_visible()
    drain(repo, keeping_prompts(repo, WRITE_A_FILE), gate=None)
    prompt = prompt_of(repo, issue)
    assert "prices.py:20" in prompt
    assert "Just a number, thanks" in prompt
    assert "(about the removed line `PRICE_20 = 20`) It was right" in prompt


def test_held_work_is_approved_and_a_long_file_is_shown_on_request(repo, page):
    repo.create("Rig")
    drain(repo, by_run(Rig="echo '#' >> vc.toml; seq 1501 > numbers.txt"), gate=None)
    review(page)

    expect(page.locator(".changed-file .path")).to_have_text(["vc.toml", "numbers.txt"])
    page.get_by_role("button", name="Show 1501 changed lines").click()
    expect(page.locator(".line.added")).to_have_count(1502)
    page.get_by_role("button", name="Approve").click()

    expect(page.locator(".queue li")).to_have_count(1)
    expect(page.get_by_role("button", name="Accept all")).to_be_visible()


def test_a_pull_request_is_read_linked_and_sent_back(repo, github, page):
    github.connect(repo, 'land = "pr"')
    github.issue("Count")
    drain(repo, "echo one > a.txt")
    [pull] = github.pulls()
    review(page)

    link = page.get_by_role("link", name="Open the pull request")
    expect(link).to_have_attribute("href", pull["html_url"])
    expect(page.get_by_role("button", name="Accept all")).to_have_count(0)
    page.get_by_role("button", name="Comment on line 1").click()
    page.keyboard.type("Count to two")
    page.get_by_role("button", name="Send back").click()
    page.locator("dialog button.primary").click()

    expect(page.get_by_text("Nothing waits for review.")).to_be_visible()
    drain(repo, "echo two >> a.txt")
    assert github.git("show", f"{pull['head']['ref']}:a.txt") == "one\ntwo"
    assert len(github.pulls()) == 1
