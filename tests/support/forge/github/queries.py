"""The part of GitHub's GraphQL API that tells who edited an issue, which REST does not."""

from graphql import build_schema, graphql_sync

SCHEMA = build_schema("""
    scalar DateTime
    type Query {
        repository(owner: String!, name: String!): Repository
        viewer: User!
    }
    type User { login: String! }
    type Repository { issue(number: Int!): Issue }
    type Issue {
        title: String!
        body: String!
        createdAt: DateTime!
        lastEditedAt: DateTime
        editor: Actor
        userContentEdits(first: Int, last: Int, after: String): UserContentEditConnection
    }
    type UserContentEditConnection {
        nodes: [UserContentEdit]
        pageInfo: PageInfo!
        totalCount: Int!
    }
    type UserContentEdit { editedAt: DateTime!, editor: Actor }
    type PageInfo { hasNextPage: Boolean!, endCursor: String }
    type Actor { login: String! }
""")


def run_query(server, user, request):
    def repository(_info, owner, name):
        repo = server.repositories[f"{owner}/{name}"]
        return {"issue": lambda _info, number: _issue(repo.issue(number), server.largest_page)}

    root, variables = {"repository": repository, "viewer": user}, request.get("variables")
    result = graphql_sync(SCHEMA, request["query"], root, variable_values=variables)
    server.problems += [f"GraphQL: {it.message}" for it in result.errors or [] if not it.path]
    return result.formatted


def _issue(issue, largest_page):
    # Newest first. Once there is an edit, the original text counts as one too.
    original = [(issue.json["user"], issue.json["created_at"])] if issue.edits else []
    edits = [{"editor": user, "editedAt": at} for user, at in reversed(original + issue.edits)]

    def page(_info, first=None, last=None, after="0"):
        if not 1 <= (first or last or 0) <= 100:
            raise ValueError("You must provide a `first` or `last` value between 1 and 100")
        size = min(first or last, largest_page)
        start = int(after or 0) if first else max(len(edits) - size, 0)
        more = {"hasNextPage": start + size < len(edits), "endCursor": str(start + size)}
        return {"nodes": edits[start : start + size], "pageInfo": more, "totalCount": len(edits)}

    latest = edits[0] if edits else {}
    return {
        "title": issue.json["title"],
        "body": issue.json["body"] or "",
        "createdAt": issue.json["created_at"],
        "lastEditedAt": latest.get("editedAt"),
        "editor": latest.get("editor"),
        "userContentEdits": page,
    }
