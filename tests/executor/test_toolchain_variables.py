from executor.sandbox.environment import inherited


def test_where_a_toolchain_is_reaches_the_gates_but_its_logins_do_not(monkeypatch):
    places = {"GEM_HOME", "BUNDLE_PATH", "ANDROID_SDK_ROOT", "DOTNET_ROOT", "CMAKE_PREFIX_PATH"}
    logins = {"BUNDLE_GEMS__EXAMPLE__COM", "COMPOSER_AUTH", "HEX_API_KEY", "DENO_AUTH_TOKENS"}
    checkout = {"BUNDLE_GEMFILE", "MIX_BUILD_PATH", "PIPENV_PIPFILE"}
    for name in places | logins | checkout:
        monkeypatch.setenv(name, "x")

    assert inherited().keys() & (places | logins | checkout) == places


def test_a_mirror_with_a_login_passes_only_if_it_is_asked_for(monkeypatch):
    monkeypatch.setenv("HEX_MIRROR", "https://mirror.example/hex")
    monkeypatch.setenv("PIPENV_PYPI_MIRROR", "https://jo:secret@mirror.example/simple")

    assert inherited().keys() & {"HEX_MIRROR", "PIPENV_PYPI_MIRROR"} == {"HEX_MIRROR"}
    assert "PIPENV_PYPI_MIRROR" in inherited(["PIPENV_*"])
