"""Find the projects of a repository, at any depth."""

import re
from fnmatch import translate
from posixpath import basename

from executor.errors import UsageError
from executor.gates.ci import Unused
from executor.gates.detect.catalogue import MANIFESTS, Found, toolchains_in
from executor.proposal import languages, workspaces
from executor.proposal.checkout import Checkout, folder_of, is_within, upwards
from executor.proposal.project import Project, owner

NOT_OUR_OWN = re.compile(
    r"(?i)(^|/)(\.[^/]+|[^/]*\{\{[^/]*|_*(examples?|samples?|demos?|templates?|playgrounds?|docs?"
    r"|tutorials?|bench(es|marks?)?|fuzz(ing)?|(test[-_]?)?fixtures?|test[-_]?data"
    r"|vendor(ed|-bin)?|node_modules|(third|3rd)[-_]?party|externals?|extern|deps|site-packages)_*)/"
)
_TESTS = re.compile(r"(?i)(^|/)_*(tests?|specs?)_*/")
_MANIFEST = re.compile("|".join(map(translate, (*MANIFESTS, *languages.OTHER_MANIFESTS))))
_DOTNET = (".csproj", ".fsproj", ".vbproj")  # whose tests are projects


def find_projects(checkout: Checkout) -> tuple[list[Project], list[Unused]]:
    """Return the projects, outer ones first, and the manifests that were passed over."""
    manifests = [path for path in checkout.files if _MANIFEST.match(basename(path))]
    unused = [
        Unused(path, "", "it looks like an example, a fixture, documentation or vendored code")
        for path in manifests
        if _is_foreign(path) and basename(path) != "CMakeLists.txt"  # any folder may have one
    ]
    folders = {".", *(folder_of(path) for path in manifests if not _is_foreign(path))}
    projects: list[Project] = []
    for folder in sorted(folders, key=lambda it: upwards(it)[::-1]):
        try:
            found = toolchains_in(checkout.root / folder) or _unknown(folder, manifests)
        except UsageError as fault:
            if folder == ".":
                raise
            found = _unknown(folder, manifests)
            unused.append(Unused(folder, "", str(fault)))
        for project in (Project(folder, it) for it in found):
            first = owner(projects, folder, project.language)
            if first and first.folder == folder and "test" in first.found.gates:
                unused.append(Unused(project.manifest, "", f"{first.manifest} has the same code"))
            else:
                _add(checkout, project, projects)
    for project in projects:
        workspaces.share_out(checkout, project)
    return projects, unused


def _is_foreign(path: str) -> bool:
    return bool(NOT_OUR_OWN.search(path) or (_TESTS.search(path) and not path.endswith(_DOTNET)))


def _unknown(folder: str, manifests: list[str]) -> list[Found]:
    names = [basename(path) for path in manifests if folder_of(path) == folder]
    return [Found("unknown", names, "", {}, None, None, None, nests=True)] if names else []


def _add(checkout: Checkout, project: Project, projects: list[Project]) -> None:
    """Add it as a project or a workspace's member, unless it is a module of an outer build."""
    found, outer = project.found, owner(projects, project.folder, project.language)
    outer = outer and (outer.workspace or outer)
    inside = (path for path in checkout.files if is_within(path, project.folder))
    if found.name == "python" and not found.gates and not any(it.endswith(".py") for it in inside):
        return  # a list of tools, or their settings
    if outer and outer.folder != project.folder:
        if workspaces.is_module(checkout, project, outer):
            return
        if workspaces.is_member(checkout, project, outer):
            project.workspace = outer
            outer.members.append(project)
    projects.append(project)
