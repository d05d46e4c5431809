"""Routes for users, repositories and rights."""

from tests.support.forge.github import shapes
from tests.support.forge.github.repository import Repository
from tests.support.forge.github.routing import Refusal, route


@route("GET", "/user")
def user(call):
    return shapes.profile(call.user)


@route("POST", "/user/repos", 201)
def create(call):
    call.repo = Repository(call.server, call.by, call.body["name"])
    return repository(call)


@route("POST", "forks", 202)
def fork(call):
    call.repo = Repository(call.server, call.by, call.repo.json["name"], parent=call.repo)
    return repository(call)


@route("GET", "")
def repository(call):
    counts = shapes.each("network_count subscribers_count", 0)
    return call.repo.json | counts | {"permissions": _rights(call.repo, call.by)}


@route("PUT", "collaborators/{username}", 204)
def add_collaborator(call, username):
    call.repo.writers.add(username)


@route("DELETE", "collaborators/{username}", 204)
def remove_collaborator(call, username):
    call.repo.writers.discard(username)


@route("GET", "collaborators/{username}/permission")
def permission(call, username):
    call.require_write()
    if username not in call.server.users:
        raise Refusal(404, f"{username} is not a user")
    rights = _rights(call.repo, username)
    role = "admin" if rights["admin"] else "write" if rights["push"] else "read"
    person = call.server.users[username] | {"role_name": role, "permissions": rights}
    return {"permission": role, "role_name": role, "user": person}


def _rights(repo, person):
    return {"admin": person == repo.owner, "push": repo.can_write(person), "pull": True}
