"""Send a pull request's reviews, failed checks and conflicts back to its agent, and reply."""

from executor.forge.errors import RequestRefused
from executor.forge.protocol import ForgeClient
from executor.project.store import Store
from executor.run.context import ExecutorContext
from executor.sync.feedback.watch import Watch
from storage.ledger.forge import feedback, pulls
from storage.ledger.runs import Run


def handle(context: ExecutorContext, client: ForgeClient) -> None:
    project = context.project
    with project.reading() as db:
        offered = [run for run in pulls.open_runs(db) if run.target == context.target.name]
    if not (offered and (settings := project.settings.forge)):
        return
    listed = {it.url: it for it in client.open_pull_requests()}
    for run in offered:
        if not project.stop.requested and (pull := listed.get(str(run.pull_request))):
            try:
                Watch(context, client, pull, run, settings.max_rounds).look()
            except RequestRefused as refusal:
                _warn_once(project, run, refusal)


def _warn_once(project: Store, run: Run, refusal: RequestRefused) -> None:
    url, key = str(run.pull_request), f"refused-{refusal.status}"
    with project.writing() as db:
        is_news = key not in feedback.handled(db, url).keys
        feedback.record(db, url, [key])
    if is_news:
        project.warn(f"Could not read the feedback on {url}. {refusal}", run)
