from executor.sandbox.environment import inherited


def test_where_a_toolchain_is_reaches_the_gates_but_its_logins_do_not(monkeypatch):
    places = {"GEM_HOME", "BUNDLE_PATH", "ANDROID_SDK_ROOT", "DOTNET_ROOT", "CMAKE_PREFIX_PATH"}
    logins = {"BUNDLE_GEMS__EXAMPLE__COM", "COMPOSER_AUTH", "HEX_API_KEY", "DENO_AUTH_TOKENS"}
    checkout = {"BUNDLE_GEMFILE", "MIX_BUILD_PATH", "PIPENV_PIPFILE"}
    for name in places | logins | checkout:
        monkeypatch.setenv(name, "x")

    assert inherited().keys() & (places | logins | checkout) == places
