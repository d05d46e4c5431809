"""Who gets in."""

import json

import pytest
from websockets.exceptions import InvalidStatus

from tests.executor.web.dashboard import Dashboard, say


def test_only_our_own_page_or_a_client_with_the_token_gets_in(repo):
    repo.env["VC_TOKEN"] = "open-sesame"
    dashboard = Dashboard(repo)
    assert dashboard.host.startswith("127.0.0.1:")
    assert "open-sesame" not in dashboard.address

    described = json.loads(dashboard.request("GET", "/openapi.json").text)["paths"]
    routes = [(method.upper(), path) for path in described for method in described[path]]
    routes += [("GET", path) for path in ("/", "/static/main.js", "/openapi.json", "/nothing")]
    strangers = ({"Host": "shop.example"}, {"Origin": "http://shop.example"}, {"Origin": "null"})
    for method, path in routes:
        assert dashboard.request(method, path, {}).status == 401
        assert dashboard.request(method, f"{path}?token=%C3%A9", {}).status == 401
        for stranger in strangers:
            assert dashboard.request(method, path, dashboard.bearer | stranger).status == 403
    assert dashboard.request("GET", "/docs").status == 404
    too_long = dashboard.bearer | {"Content-Length": "70000"}
    assert dashboard.request("POST", "/api/pause", too_long).status == 413

    page = dashboard.request("GET", "/?token=open-sesame", {})
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    cookie = {"Cookie": page.headers["Set-Cookie"].partition(";")[0]}
    assert "open-sesame" not in cookie["Cookie"]
    assert dashboard.request("GET", "/static/main.js", cookie).status == 200
    assert dashboard.request("GET", "/api/status", cookie).status == 401

    for wrong in ({"token": ""}, {"token": "open"}, {"origin": "http://shop.example"}):
        with pytest.raises(InvalidStatus, match="403"), dashboard.socket(**wrong):
            pass
    with dashboard.socket(token="", additional_headers=dashboard.bearer) as socket:
        assert say(socket, type="init")["type"] == "initialized"

    taken = repo.run("vc", "serve", "--port", dashboard.host.partition(":")[2], status=2)
    assert "--port" in taken.stderr
    assert "open-sesame" not in dashboard.log()
