"""Which hosts a sandbox may reach. Nothing here connects anywhere."""

import json

import pytest

from executor.sandbox.network.models import model_urls
from executor.sandbox.network.packages import package_urls
from executor.sandbox.network.route import Routes
from executor.sandbox.network.rules import Address, Rule, rules_for
from tests.support.in_process import environment_of


@pytest.fixture(autouse=True)
def _only_our_files(folder, monkeypatch):
    monkeypatch.setattr("executor.sandbox.network.packages.SYSTEM_FILES", "")
    folder.git("init", "-q")
    with environment_of(folder):
        yield


def hosts(urls):
    return {Address(*rule).rule for rule in rules_for(urls)}


@pytest.mark.parametrize(
    ("rule", "allowed", "refused"),
    [
        ("a.test", "a.test:443 A.TEST.:8080", "b.a.test:443 aa.test:443 a.test.b.test:443"),
        ("*.a.test", "b.a.test:443 c.b.a.test:80", "a.test:443 ba.test:443"),
        ("a.test:8080", "a.test:8080", "a.test:443 http://a.test:8080@b.test:8080/"),
        ("localhost:81", "127.0.0.1:81 [::1]:81", "localhost:82 127.0.0.2:81"),
    ],
)
def test_a_rule_allows_just_what_it_names(rule, allowed, refused):
    tried = f"{allowed} {refused}".split()

    assert [it for it in tried if Rule.parse(rule).allows(Address.of(it))] == allowed.split()
    assert all(Rule.parse(Address.of(it).rule).allows(Address.of(it)) for it in tried)


@pytest.mark.parametrize(
    ("rule", "number", "is_allowed"),
    [
        ("mirror.test", "10.0.0.5", True),
        ("*.corp.test", "10.0.0.5", True),
        ("mirror.test", "127.0.0.1", True),
        ("*.corp.test", "127.0.0.1", False),
        ("*.corp.test", "::ffff:127.0.0.1", False),
        ("*.corp.test", "0.0.0.0", False),
        ("mirror.test", "169.254.7.7", False),
        ("169.254.7.7", "169.254.7.7", True),
    ],
)
def test_where_an_allowed_name_may_lead(rule, number, is_allowed):
    assert Rule.parse(rule).may_lead_to(number) is is_allowed


def test_no_proxy_exempts_domains_ports_and_ranges():
    variables = {"HTTPS_PROXY": "proxy.test:3128", "no_proxy": ".a.test, b.test:81,10.0.0.0/8"}
    direct = ["a.test:443", "x.a.test:443", "b.test:81", "10.1.2.3:443", "localhost:443"]
    proxied = ["aa.test:443", "b.test:443", "192.0.2.1:443"]
    routes = Routes((), variables, print)

    assert [it for it in direct + proxied if routes.users_proxy(Address.of(it), "https")] == proxied


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("~/.npmrc", "proxy=http://no.test\n;registry=http://no.test\n@a:registry=https://a.test/"),
        ("~/.config/pip/pip.conf", "\ufeff[global]\r\nextra-index-url =\r\n  https://u:p@a.test/s"),
        ("~/.cargo/config.toml", '[source.ours]\nregistry = "sparse+https://a.test/index/"'),
        ("~/.config/go/env", "GOPROXY=https://a.test,direct"),
        ("~/.m2/settings.xml", '<settings xmlns="http://no.test"><url>https://a.test</url>'),
        (".yarnrc.yml", 'npmRegistryServer: "https://a.test"'),
        ("Gemfile", "source 'https://a.test'"),
        ("pom.xml", "<url>http://no.test</url><repositories><url>https://a.test</repositories>"),
        (
            "pyproject.toml",
            '[[tool.uv.index]]\nurl = "https://a.test"\n[project.urls]\nSource = "http://no.test"',
        ),
    ],
)
def test_a_configured_registry_is_found_and_no_other_address(folder, name, text):
    folder.write({name.replace("~", str(folder.home)): text})

    assert hosts(package_urls(folder.path, ".", {})) == {"a.test"}


def test_public_registries_are_those_of_the_toolchains_in_use(folder):
    folder.commit({"svc/go.mod": ""})
    variables = {"npm_config_registry": "http://a.test:4873", "HTTP_PROXY": "http://no.test"}

    found = hosts(package_urls(folder.path, ".", variables))

    assert found == {"proxy.golang.org", "sum.golang.org", "a.test:4873"}


def test_an_agent_gets_the_hosts_of_its_own_model(folder):
    def of(kind, *words, **variables):
        return hosts(model_urls(kind, variables, folder.path, words))

    provider = {"provider": {"ours": {"options": {"baseURL": "http://127.0.0.1:9/v1"}}}}
    folder.write({str(folder.home / ".codex/config.toml"): 'base_url = "https://a.test/v1"'})

    assert of("command", "curl http://no.test") == set()
    assert of("command", "OPENAI_BASE_URL=http://a.test:81/v1 aider") == {"a.test:81"}
    assert of("command", OPENROUTER_API_KEY="dummy") == {"openrouter.ai"}
    assert of("claude") - of("claude", ANTHROPIC_BASE_URL="http://a.test") == {"api.anthropic.com"}
    assert "a.test" in of("codex") - of("claude")
    assert "127.0.0.1:9" in of("opencode", OPENCODE_CONFIG_CONTENT=json.dumps(provider))
