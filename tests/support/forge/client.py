"""Our own client for a bed's repository, for tests that need no project."""

from executor.forge.address import Address
from executor.forge.gitea import Gitea
from executor.forge.github import GitHub
from tests.support.forge.bed import OWNER


def client_of(bed, by=OWNER, *, token=None, repo=None):
    host = GitHub if bed.kind == "github" else Gitea
    return host(Address(bed.kind, bed.url, repo or bed.repo), lambda: token or bed.tokens[by])
