"""`bd human` and `bd todo`."""


def test_questions_are_listed_answered_and_dismissed(bd):
    for name, label in {"a": "human", "b": "Human", "c": "human", "d": "other"}.items():
        bd.create(name, "-l", label)

    bd("human", "respond", "a", "-r", "Use OAuth")
    bd("human", "dismiss", "b", "--reason", "Moot")

    assert [bd.show(it)["close_reason"] for it in "ab"] == ["Responded", "Dismissed: Moot"]
    assert bd.show("a")["comments"][0]["text"] == "Response: Use OAuth"
    assert bd.ids("human", "list", "-s", "open") == ["shop-c"]
    assert bd("human", "stats") == {"total": 3, "pending": 1, "responded": 1, "dismissed": 1}
    assert "already closed" in bd.run("human", "dismiss", "a", status=1).err


def test_an_answer_to_a_parked_issue_makes_it_ready_instead_of_closing_it(bd):
    bd.create("a")
    assert bd("human", "list") == []
    bd("update", "a", "-s", "blocked", "--add-label", "needs-human")
    assert bd.ids("human", "list") == ["shop-a"]

    assert "reopened" in bd.run("human", "respond", "a", "-r", "In cents").out

    assert (bd.ids("ready"), bd("human", "list")) == (["shop-a"], [])
    assert bd.show("a")["comments"][0]["text"] == "Response: In cents"


def test_a_todo_is_a_task(bd):
    bd.create("bug", "-t", "bug")
    task = bd("todo", "add", "Buy", "milk", "-p", "1")

    assert [(it["title"], it["priority"]) for it in bd("todo")] == [("Buy milk", 1)]
    assert bd("todo", "done", task["id"]) == {"closed": [task["id"]], "reason": "Completed"}
    assert (bd.ids("todo", "list"), bd.ids("todo", "list", "--all")) == ([], [task["id"]])
