"""Keeps released Python names importable after they have moved or been renamed.

Both packages install the finder below when they are imported. Our own code uses only the new names.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# An old module, and the module that it is now. None: a package whose modules have all moved.
MODULES: dict[str, str | None] = {
    "executor.admission": "executor.scheduler.admission",
    "executor.agents.briefing": "executor.agents.issue_context",
    "executor.agents.calling": "executor.agents.conversation",
    "executor.agents.money": "executor.agents.pricing",
    "executor.agents.roster": "executor.agents.registry",
    "executor.awaiting": "executor.maintenance.pull_requests",
    "executor.baseline": "executor.scheduler.baseline",
    "executor.bell": "executor.concurrency.wakeup",
    "executor.breaker": "executor.scheduler.breaker",
    "executor.chores": "executor.maintenance.tasks",
    "executor.claiming": "executor.scheduler.claim",
    "executor.cli.attempts": "executor.cli.show",
    "executor.cli.figures": "executor.cli.formatting",
    "executor.cli.giving_work": "executor.cli.plan",
    "executor.cli.morning": "executor.cli.accept",
    "executor.cli.results": "executor.cli.runs",
    "executor.cli.setting_up": "executor.cli.init",
    "executor.cli.steering": "executor.cli.control",
    "executor.cli.stepping_in": "executor.cli.approve",
    "executor.cli.upkeep": "executor.cli.doctor",
    "executor.cli.watching": "executor.cli.status",
    "executor.conduct": "executor.run.pipeline",
    "executor.config": "executor.configuration.load",
    "executor.crew": "executor.scheduler.workers",
    "executor.discovery.keyed": "executor.discovery.auto_issues",
    "executor.durations": "executor.configuration.durations",
    "executor.evidence": "executor.run.finish.reconcile",
    "executor.expiry": "executor.maintenance.retention",
    "executor.farewell": "executor.scheduler.exit_summary",
    "executor.following": "executor.landing.follow_base",
    "executor.gates.uncopied": "executor.gates.missing_files",
    "executor.globs": "executor.configuration.globs",
    "executor.insight": None,
    "executor.insight.breakdowns": "executor.reports.breakdowns",
    "executor.insight.detail": "executor.reports.detail",
    "executor.insight.diff": "executor.reports.diff",
    "executor.insight.freshness": "executor.reports.fetch_remote",
    "executor.insight.goals": "executor.reports.goals",
    "executor.insight.history": "executor.reports.history",
    "executor.insight.inbox": "executor.reports.inbox",
    "executor.insight.invariants": "executor.reports.invariants",
    "executor.insight.metrics": "executor.reports.metrics",
    "executor.insight.notices": "executor.reports.notices",
    "executor.insight.preview": "executor.reports.preview",
    "executor.insight.report": "executor.reports.report",
    "executor.insight.snapshot": "executor.reports.snapshot",
    "executor.insight.status": "executor.reports.status",
    "executor.insight.subject": "executor.reports.resolve_ref",
    "executor.insight.sums": "executor.reports.totals",
    "executor.insight.transcript": "executor.reports.transcript",
    "executor.joining": "executor.cluster.join",
    "executor.landing.checkout": "executor.landing.fast_forward",
    "executor.landing.guard.litter": "executor.landing.guard.junk_files",
    "executor.landing.handover": "executor.landing.saved_work",
    "executor.landing.hub": "executor.landing.shared_remote",
    "executor.landing.place": "executor.landing.ticket",
    "executor.landing.retrying": "executor.landing.retry",
    "executor.landing.subset": "executor.landing.partial_accept",
    "executor.landing.upkeep": "executor.landing.rebase",
    "executor.lease": "executor.concurrency.lease",
    "executor.limits": "executor.scheduler.limits",
    "executor.liveness": "executor.cluster.liveness",
    "executor.loop": "executor.scheduler.loop",
    "executor.mission": "executor.run.pipeline",
    "executor.notifying": "executor.scheduler.notify",
    "executor.operations.consulting": "executor.operations.ask_supervisor",
    "executor.operations.doctor.asking": "executor.operations.doctor.agent_environment",
    "executor.operations.reject": "executor.operations.approve",
    "executor.operations.steering": "executor.operations.control",
    "executor.operations.vouching": "executor.operations.manual_run",
    "executor.orders": "executor.scheduler.control",
    "executor.pacing": "executor.scheduler.backoff",
    "executor.planned": "executor.maintenance.epics",
    "executor.presence": "executor.cluster.heartbeat",
    "executor.process.strays": "executor.process.orphans",
    "executor.recovery": "executor.maintenance.recovery",
    "executor.run.steps.mend_message": "executor.run.steps.reword_message",
    "executor.sandbox.loans": "executor.sandbox.takeovers",
    "executor.settings": "executor.configuration.settings",
    "executor.settle": "executor.run.finish",
    "executor.shift": "executor.run.context",
    "executor.stale_locks": "executor.maintenance.stale_locks",
    "executor.steps": None,
    "executor.steps.assess": "executor.run.steps.assess",
    "executor.steps.commit": "executor.run.steps.commit",
    "executor.steps.guard": "executor.run.steps.guard",
    "executor.steps.hooks": "executor.run.steps.hooks",
    "executor.steps.job": "executor.run.state",
    "executor.steps.judge": "executor.run.steps.deduplicate",
    "executor.steps.land": "executor.run.steps.land",
    "executor.steps.offering": "executor.run.steps.hold_for_review",
    "executor.steps.prompts": "executor.run.steps.prompts",
    "executor.steps.proposals": "executor.run.steps.proposals",
    "executor.steps.prove": "executor.run.steps.regression_check",
    "executor.steps.queueing": "executor.run.steps.merge_queue",
    "executor.steps.review": "executor.run.steps.review",
    "executor.steps.trespass": "executor.run.steps.target_watch",
    "executor.steps.verify": "executor.run.steps.gates",
    "executor.steps.vouched": "executor.run.steps.manual",
    "executor.steps.work": "executor.run.steps.work",
    "executor.stopping": "executor.concurrency.cancel",
    "executor.telling": "executor.run.messages",
    "executor.venue": "executor.configuration.saved_remote",
    "executor.web.guard": "executor.web.auth",
    "executor.web.served": "executor.web.dependencies",
    "storage.cli.about": "storage.cli.admin.about",
    "storage.cli.codex": "storage.cli.agents.codex",
    "storage.cli.comments": "storage.cli.changing.comments",
    "storage.cli.create": "storage.cli.changing.create",
    "storage.cli.defer": "storage.cli.changing.defer",
    "storage.cli.dep": "storage.cli.dependencies.dep",
    "storage.cli.duplicates": "storage.cli.finding.duplicates",
    "storage.cli.epic": "storage.cli.dependencies.epic",
    "storage.cli.files": "storage.cli.admin.files",
    "storage.cli.find": "storage.cli.finding.find",
    "storage.cli.guides": "storage.cli.agents.guides",
    "storage.cli.health": "storage.cli.admin.health",
    "storage.cli.label": "storage.cli.changing.label",
    "storage.cli.memory": "storage.cli.agents.memory",
    "storage.cli.move": "storage.cli.admin.move",
    "storage.cli.options": "storage.cli.flags.options",
    "storage.cli.read": "storage.cli.finding.lists",
    "storage.cli.shelve": "storage.cli.changing.defer",
    "storage.cli.stand_in": "storage.cli.sandbox_session",
    "storage.cli.sync": "storage.cli.admin.sync",
    "storage.cli.thin": "storage.cli.fast_path",
    "storage.cli.update": "storage.cli.changing.update",
    "storage.enclosure": "storage.sandbox_marker",
    "storage.first_use": "storage.bootstrap",
    "storage.joining": "storage.register_clone",
    "storage.jsonl.intake": "storage.jsonl.importer",
    "storage.jsonl.standing": "storage.jsonl.sync_state",
    "storage.ledger.opinions": "storage.ledger.assessments",
    "storage.ledger.turns": "storage.ledger.locks",
    "storage.ledger.venues": "storage.ledger.target_remotes",
    "storage.moving": None,
    "storage.moving.issues": "storage.to_postgres.issues",
    "storage.moving.move": "storage.to_postgres.move",
    "storage.moving.tables": "storage.to_postgres.tables",
    "storage.pool": "storage.engine",
    "storage.tracker.facts": "storage.tracker.metadata",
    "storage.tracker.typed": "storage.tracker.parse",
}

# By present module: each old name there, and what it is now. That is a name in the same module
# or class, a `module:name` elsewhere, or the value of a constant that has no successor.
NAMES: dict[str, dict[str, object]] = {
    "executor.agents.claude": {
        "ClaudeCall.hear": "on_line",
        "ClaudeTurn": "ClaudeCall",
        "INPUT_KINDS": "executor.agents.claude_usage:INPUT_KINDS",
    },
    "executor.agents.codex": {"CodexCall.hear": "on_line", "CodexTurn": "CodexCall"},
    "executor.agents.conversation": {
        "DIED_ASLEEP": "executor.agents.call_runner:DIED_ASLEEP",
        "SLIGHT_BYTES": "TRIVIAL_BYTES",
        "SLIGHT_SECONDS": "TRIVIAL_SECONDS",
    },
    "executor.agents.issue_context": {
        "MAX_COMMENTS": "executor.agents.history:MAX_COMMENTS",
        "MAX_EARLIER_RUNS": "executor.agents.history:MAX_EARLIER_RUNS",
        "briefing": "issue_context",
    },
    "executor.agents.pricing": {"ITS_OWN_AFFAIR": "UNKNOWN_BILLING"},
    "executor.agents.protocol": {"AgentCall.hear": "on_line", "Turn": "AgentCall"},
    "executor.agents.registry": {"Roster": "AgentRegistry"},
    "executor.agents.watchdog": {"Watchdog.hear": "on_line"},
    "executor.backlog": {
        "ASSIGNED_TO_US": "storage.ledger.claimable:ASSIGNED_TO_US",
        "HAS_LIVE_RUN": "storage.ledger.claimable:HAS_LIVE_RUN",
        "IN_A_PULL_REQUEST": "storage.ledger.runs:AWAITING_MERGE",
        "labelled": "storage.tracker.queries:labelled",
    },
    "executor.cli.accept": {"retry": "executor.cli.retry:retry"},
    "executor.cli.approve": {
        "submit": "executor.cli.takeover:submit",
        "takeover": "executor.cli.takeover:takeover",
        "undo": "executor.cli.undo:undo",
    },
    "executor.cli.doctor": {"cleanup": "executor.cli.cleanup:cleanup"},
    "executor.cli.execute": {"run": "executor.cli.run:run"},
    "executor.cli.live": {
        "BAR_WIDTH": "executor.cli.live_view:BAR_WIDTH",
        "QUEUE_STYLES": "executor.cli.live_view:QUEUE_STYLES",
        "ROWS_AROUND_THE_WORKERS": "executor.cli.live_view:ROWS_AROUND_THE_WORKERS",
        "STAGE_STYLES": "executor.cli.live_view:STAGE_STYLES",
    },
    "executor.cli.progress": {
        "LIMITS": "executor.cli.preview:LIMITS",
        "even_if_nobody_reads": "ignoring_broken_pipe",
        "show_arrangements": "executor.cli.preview:show_arrangements",
        "show_preview": "executor.cli.preview:show_preview",
    },
    "executor.cli.report": {
        "WHY_LINES": "executor.cli.inbox:WHY_LINES",
        "inbox": "executor.cli.inbox:inbox",
    },
    "executor.cli.show": {
        "PATCH_COLOURS": "executor.cli.diff:PATCH_COLOURS",
        "diff": "executor.cli.diff:diff",
    },
    "executor.cli.status": {"activity": "executor.cli.activity:activity"},
    "executor.cluster.heartbeat": {"present": "heartbeat"},
    "executor.cluster.join": {
        "require_the_right_to_push": "executor.landing.shared_remote:require_push_access"
    },
    "executor.concurrency.cancel": {
        "CancelToken.is_due": "is_cancelled",
        "HEARTBEAT": "POLL_SECONDS",
        "LinkedCancelToken.is_due": "is_cancelled",
        "Stop": "CancelToken",
        "StopOrElse": "LinkedCancelToken",
    },
    "executor.concurrency.wakeup": {"Bell": "Wakeup", "Wakeup.ring": "notify"},
    "executor.configuration.durations": {
        "read_duration": "parse_duration",
        "spell_duration": "format_duration",
    },
    "executor.configuration.saved_remote": {"at_the_usual_venue": "with_saved_remote"},
    "executor.discovery.findings.sources": {"MAX_BYTES": 100_000_000},
    "executor.gates.slots": {"WAIT_SECONDS": 0.02},
    "executor.landing.acceptance": {
        "taken_by_base": "storage.ledger.landings.acceptance:taken_by_base"
    },
    "executor.landing.fence": {"lease_ref": "fence_ref", "shut_out": "fence_off"},
    "executor.landing.guard.junk_files": {"litter": "junk_files"},
    "executor.landing.guard.weakening": {"ALIKE": "executor.landing.guard.pairing:ALIKE"},
    "executor.landing.pinning.scope": {"has_tests": "executor.landing.suite:has_tests"},
    "executor.landing.pull_requests": {"Unreachable": "ForgeUnreachable"},
    "executor.landing.rebase": {
        "count_waiting": "executor.landing.acceptance:count_waiting",
        "taken_meanwhile": "executor.landing.acceptance:taken_meanwhile",
    },
    "executor.landing.remote": {"RemoteOutOfReach": "RemoteUnreachable"},
    "executor.landing.replay": {"carry_out": "apply_rebuild"},
    "executor.landing.saved_work": {"hand_over": "push_saved_work", "tidy": "prune_remote_refs"},
    "executor.landing.shared_remote": {
        "Hub": "SharedRemote",
        "SharedRemote.patiently": "with_retry",
        "hub_of": "shared_remote_of",
        "hub_of_target": "shared_remote_of_target",
    },
    "executor.landing.target": {
        "Target.footing_ref": "fork_point_ref",
        "Target.remember_base": "save_base",
        "Target.why_it_must_stay": "move_blocker",
    },
    "executor.landing.ticket": {
        "LOOK_SECONDS": "POLL_SECONDS",
        "Place": "QueueTicket",
        "place_in_queue": "join_queue",
    },
    "executor.maintenance.pull_requests": {
        "AWAITED": "storage.deprecated:AWAITED",
        "PullRequestWatch.attend": "poll",
        "SECONDS_BETWEEN_QUESTIONS": "POLL_INTERVAL_SECONDS",
    },
    "executor.maintenance.tasks": {"Chores": "MaintenanceTasks"},
    "executor.operations.doctor.agent_environment": {
        "PATIENCE_SECONDS": "executor.process.helpers:PATIENCE_SECONDS",
        "ask": "executor.process.helpers:ask",
    },
    "executor.operations.manual_run": {
        "Vouched": "ManualChange",
        "begin_errand": "begin_manual_run",
        "land_vouched": "land_manual",
    },
    "executor.operations.takeover": {"require_loan": "require_takeover"},
    "executor.operations.undo": {
        "STANDING_SINCE": "storage.deprecated:STANDING_SINCE",
        "WAITED_FOR_IT": "storage.deprecated:WAITED_FOR_IT",
    },
    "executor.outcome": {
        "CUT_OFF": "DATABASE_LOST",
        "Ending": "RunResult",
        "Errand": "storage.ledger.outcomes:ManualAction",
        "Halt": "EndRun",
        "TAKEN_OVER": "FAILED_OVER",
        "ending_after": "result_of_fault",
    },
    "executor.process.git_commands": {"UNHURRIED": "LONG_RUNNING"},
    "executor.process.orphans": {"OUT_OF_REACH": "INACCESSIBLE", "end_strays": "kill_orphans"},
    "executor.process.running": {"Cut": "KillReason", "Listener.hear": "on_line"},
    "executor.project": {
        "Project.announce": "publish",
        "Project.note": "log_event",
        "Project.still_has_turn": "still_holds_lock",
        "Project.turn": "distributed_lock",
        "Project.whereabouts": "registration",
        "TURN_SECONDS": "LOCK_RETRY_SECONDS",
        "logs_of_executor": "executor.project.store:logs_of_executor",
        "require_usable_git": "executor.project.repository:require_usable_git",
    },
    "executor.reports.fetch_remote": {"catch_up": "fetch_remote"},
    "executor.run.context": {
        "ExecutorContext.ending_on": "with_cancel",
        "ExecutorContext.roster": "agents",
        "Shift": "ExecutorContext",
        "prepare_shift": "build_context",
        "prepare_without_agents": "build_context_without_agents",
        "require_fit_repository": "require_usable_repository",
    },
    "executor.run.finish": {
        "settle": "executor.run.finish.finish_run:finish_run",
        "settle_merged": "executor.run.finish.pull_request:finish_merged",
        "settle_unmerged": "executor.run.finish.pull_request:finish_unmerged",
    },
    "executor.run.finish.reconcile": {"as_git_has_it": "reconcile_with_git"},
    "executor.run.messages": {
        "in_brief": "summarize",
        "in_full": "describe",
        "of_merge": "describe_merge",
        "of_sighting": "describe_discovery",
        "way_on": "next_step_hint",
    },
    "executor.run.pipeline": {
        "conduct": "run_in_sandbox",
        "deliver_vouched": "executor.run.steps.manual:deliver_manual",
        "run_mission": "execute_run",
    },
    "executor.run.state": {
        "Job": "RunState",
        "RunState.is_vouched_for": "is_manual",
        "RunState.note": "log_event",
        "Setback": "RepairNeeded",
        "open_job": "open_run",
    },
    "executor.run.steps.deduplicate": {"judge_discoveries": "deduplicate_discoveries"},
    "executor.run.steps.gates": {
        "close_without_change": "executor.run.steps.no_change:close_without_change",
        "end_without_change": "executor.run.steps.no_change:end_without_change",
        "pass_gates": "run_gates",
    },
    "executor.run.steps.hold_for_review": {"offer": "executor.deprecated:offer"},
    "executor.run.steps.hooks": {"pass_hooks": "run_hooks"},
    "executor.run.steps.manual": {"deliver_vouched": "deliver_manual"},
    "executor.run.steps.merge_queue": {
        "Checks": "executor.deprecated:Checks",
        "land_in_turn": "executor.deprecated:land_in_turn",
    },
    "executor.run.steps.prompts": {
        name: f"executor.agents.work_prompt:{name}"
        for name in ("CARRIED_OVER", "MOVED", "OPENING", "REPORT", "RULES", "repair_prompt")
    },
    "executor.run.steps.regression_check": {"prove": "check_regression_test"},
    "executor.run.steps.target_watch": {"minding_the_target": "watch_target"},
    "executor.sandbox.artefacts": {"MOST_NAMED_SINGLY": 100},
    "executor.sandbox.confinement": {
        "AS_IT_IS": "executor.sandbox.bubblewrap:BASE_OPTIONS",
        "START": "executor.sandbox.bubblewrap:START",
        "confined": "executor.sandbox.bubblewrap:confined",
    },
    "executor.sandbox.lifecycle": {
        "TEARDOWN_SECONDS": "executor.sandbox.setup:TEARDOWN_SECONDS",
        "note_strays": "log_orphans",
    },
    "executor.sandbox.record": {
        "LENT": "TAKEOVER_SUFFIX",
        "is_lent": "is_taken_over",
        "lent_records": "takeover_records",
    },
    "executor.sandbox.surroundings": {"surround": "executor.deprecated:surround"},
    "executor.sandbox.sweep": {"find_strays": "find_orphans", "sweep_strays": "sweep_orphans"},
    "executor.sandbox.takeovers": {
        "Loan": "Takeover",
        "lend": "hand_to_user",
        "loan_of": "takeover_of",
        "take_back": "end_takeover",
    },
    "executor.sandbox.worktree": {"PINS_ONLY": "executor.sandbox.staging:PINS_ONLY"},
    "executor.scheduler.backoff": {"Backoff.learn": "record", "Pacing": "Backoff"},
    "executor.scheduler.baseline": {
        "Baseline.is_unsettled": "needs_check",
        "UNCOPIED": "MISSING_FILES",
    },
    "executor.scheduler.claim": {"others_are_at_work": "others_are_running"},
    "executor.scheduler.control": {"ControlRequests.hear": "poll", "Orders": "ControlRequests"},
    "executor.scheduler.exit_summary": {"farewell": "exit_summary"},
    "executor.scheduler.workers": {"Crew": "WorkerPool", "WorkerPool.disband": "shutdown"},
    "executor.trees": {"REMEMBERED_COMMITS": "CACHED_COMMITS"},
    "executor.web.actions": {
        "CommentOnLine": "executor.web.job_work:CommentOnLine",
        "accept_landings": "executor.web.job_work:accept_landings",
        "approve_work": "executor.web.job_work:approve_work",
        "revise_work": "executor.web.job_work:revise_work",
        "undo_landing": "executor.web.job_work:undo_landing",
    },
    "executor.web.channel": {
        "Channel.converse": "serve",
        "NO_EXECUTOR": "executor.operations.start_obstacle:NO_EXECUTOR",
    },
    "executor.web.dependencies": {
        "Anew": "executor.deprecated:FreshProject",
        "FreshProject": "executor.deprecated:FreshProject",
        "Served": "SharedProject",
    },
    "executor.web.views": {"get_backlog": "executor.deprecated:get_backlog"},
    "executor.web.feed": {
        "Feed.news": "next_messages",
        "TASK_FILED": "executor.deprecated:TASK_FILED",
    },
    "storage.bootstrap": {"introduce_to_git": "configure_git"},
    "storage.cli.admin.files": {"init": "storage.cli.admin.init:init"},
    "storage.cli.app": {"GLOBAL_FLAGS": "storage.cli.flags.global_flags:GLOBAL_FLAGS"},
    "storage.cli.changing.defer": {"delete": "storage.cli.changing.delete:delete"},
    "storage.cli.dependencies.dep": {
        name: f"storage.cli.dependencies.links:{name}"
        for name in ("Waiting", "Awaited", "add", "remove")
    },
    "storage.cli.finding.lists": {
        name: f"storage.cli.finding.{name}:{name}" for name in ("ready", "show", "stats")
    },
    "storage.cli.sandbox_session": {"StandIn": "SandboxSession"},
    "storage.cli.writes": {
        "FIELDS_AS_TYPED": "storage.cli.fields:AS_TYPED",
        "FIELD_READERS": "storage.cli.fields:READERS",
        "MOST_MENTIONED": "storage.cli.new_issues:MOST_MENTIONED",
        "PROPOSED": "storage.cli.new_issues:PROPOSED",
        "WORTH_MENTIONING": "storage.cli.new_issues:WORTH_MENTIONING",
        "create": "storage.cli.new_issues:create",
    },
    "storage.doctor.checkup": {"mend": "fix"},
    "storage.doctor.file": {"mend": "fix"},
    "storage.engine": {
        "MOST_SPARES": "MAX_IDLE_CONNECTIONS",
        "open_database": "storage.location:open_database",
    },
    "storage.errors": {"DatabaseOutOfReach": "DatabaseUnreachable", "OutOfReach": "Unreachable"},
    "storage.git": {"user_settings": "storage.identity:user_settings"},
    "storage.jsonl.ancestry": {
        "Known": "storage.deprecated:Known",
        "is_older": "storage.deprecated:is_older",
        "with_ancestors": "storage.deprecated:with_ancestors",
        "with_old_news": "storage.deprecated:with_old_news",
    },
    "storage.jsonl.clones": {
        "Clone.note_intake": "storage.deprecated:note_intake",
        "Clone.retraced": "storage.deprecated:retraced",
        "Clone.standings": "sync_states",
    },
    "storage.jsonl.importer": {"Intake": "ImportResult", "take_in": "import_lines"},
    "storage.jsonl.sync_state": {"Standing": "SyncState", "standings": "sync_states"},
    "storage.jsonl.versions": {"spell_version": "format_version"},
    "storage.tracker.readiness": {
        "HELD_UP": "storage.deprecated:HELD_UP",
        "READY": "storage.deprecated:READY",
        "STILL_WAITS": "storage.tracker.blocking:STILL_WAITS",
    },
    "storage.ledger.discoveries": {"Sighting": "DiscoveryRow"},
    "storage.ledger.executors": {
        "Stint": "ExecutorRow",
        "Tally": "Totals",
        "begin_errand": "begin_manual",
        "tally": "totals",
    },
    "storage.ledger.locks": {
        "give_back": "release",
        "give_back_all": "release_all",
        "take": "acquire",
    },
    "storage.ledger.target_remotes": {
        "Venue": "TargetRemote",
        "recall_venue": "get_remote",
        "remember_venue": "save_remote",
    },
    "storage.refs": {"FOOTINGS": "FORK_POINTS", "LEASES": "FENCES"},
    "storage.register_clone": {
        "ask_to_join": "register_clone",
        "mention_what_was_not_moved": "warn_of_unmoved_data",
        "refuse_a_stranger": "require_same_repository",
    },
    "storage.sandbox_marker": {"Enclosure": "SandboxInfo", "read_enclosure": "read_sandbox_info"},
    "storage.session": {"MISSING": "storage.workspace:MISSING", "Session.take_in": "import_file"},
    "storage.times": {"spell": "format_utc", "spell_local": "format_local"},
    "storage.tracker.merging": {
        "KEPT_FIELDS": ("title", "description", "design", "acceptance_criteria", "notes")
    },
    "storage.tracker.metadata": {"recall": "get", "remember": "put"},
    "storage.tracker.parse": {"status": "storage.deprecated:status"},
    "storage.workspace": {"UNFINISHED_MARKS": "storage.workspace.checkouts:UNFINISHED_MARKS"},
}


class Finder:
    """Gives the new module for an old path, and adds the old names to a module as it loads."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MODULES:
            return ModuleSpec(name, _OldPath(name, ""), is_package=MODULES[name] is None)
        if name in NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
            return spec
        return None


class _OldPath(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if new := MODULES[self.name]:
            sys.modules[self.name] = import_module(new)


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        names = NAMES[self.name]
        for owner, method in (old.split(".") for old in names if "." in old):
            setattr(getattr(module, owner), method, _OldMethod(names[f"{owner}.{method}"]))

        def look_up(old: str) -> object:  # on demand, so that no import is added to a start
            if old not in names:
                raise AttributeError(f"module {self.name!r} has no attribute {old!r}")
            return _resolve(names[old], module)

        vars(module)["__getattr__"] = look_up


class _OldMethod:
    def __init__(self, new: object) -> None:
        self._new = new

    def __get__(self, instance: object, cls: type) -> object:
        found = _resolve(self._new, cls if instance is None else instance)
        return found.__get__(instance, cls) if ":" in str(self._new) else found


def _resolve(new: object, owner: object) -> Any:
    if not isinstance(new, str):
        return new
    elsewhere, _, name = new.rpartition(":")
    return getattr(import_module(elsewhere) if elsewhere else owner, name)


sys.meta_path.insert(0, Finder())
