"""Reduce a remote's URL to one of two forms: `https://HOST/PATH` or `git@HOST:PATH`."""

import re
import shutil
import subprocess

from storage.git import Git

_WEB = re.compile(r"(https?://)(?:[^/]*@)?(.*)")
_SSH = re.compile(r"(?:ssh://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/]*@)?([^/:]+):(?!//)/?)(.*)")
# GitHub's alternative ssh host, which does not serve its API.
_SAME_AS = {"ssh.github.com": "github.com"}


def plain_url(git: Git, remote: str) -> str:
    """Return the remote's URL without its password, which would show in the list of processes."""
    written = git.setting(f"remote.{remote}.url") or ""
    address = written if _WEB.match(written) else git("remote", "get-url", "--", remote)
    if web := _WEB.fullmatch(address):
        return web[1] + web[2]
    if ssh := _SSH.fullmatch(address):
        return f"git@{_host_behind(ssh[1] or ssh[2])}:{ssh[3]}"
    return written


def _host_behind(alias: str) -> str:
    """Resolve an ssh alias, which people with two GitHub accounts use."""
    if not shutil.which("ssh"):
        return _SAME_AS.get(alias, alias)
    command = ["ssh", "-G", "--", alias]  # prints the settings, and connects to nothing
    settings = subprocess.run(command, input="", capture_output=True, errors="replace", check=False)
    named = re.search(r"(?m)^hostname (\S*github\S*)$", settings.stdout)  # not some gateway
    host = named[1] if named else alias
    return _SAME_AS.get(host, host)
