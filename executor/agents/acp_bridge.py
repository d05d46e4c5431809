"""A program that puts one prompt to an Agent Client Protocol agent, and prints what happens.

The prompt comes on standard input, and one JSON event a line goes out: `session`, any number of
`update`, `denied` and `retry`, then `result` or `error`. So such an agent is started, watched and
ended like any other. SIGURG cancels the prompt, so that the agent can still say what it has cost.
"""

import argparse
import asyncio
import json
import os
import re
import signal
import sys
from typing import Any, cast

import acp
from acp import schema
from acp.client.connection import ClientSideConnection
from pydantic import BaseModel

HARMLESS = ("read", "search", "think")
REPLAY_ENDS_SECONDS = 1.0
UNABLE = -32602
PIPES = {"limit": 1 << 26}
Opened = schema.NewSessionResponse | schema.ResumeSessionResponse | schema.LoadSessionResponse


def emit(kind: str, content: BaseModel | dict[str, Any]) -> None:
    if isinstance(content, BaseModel):
        content = content.model_dump(mode="json", by_alias=True, exclude_none=True)
    sys.stdout.write(json.dumps({"type": kind, **content}) + "\n")
    sys.stdout.flush()


class Client:
    def __init__(self, *, read_only: bool) -> None:
        self.prompted = False  # until then, updates only replay a loaded session's past
        self._read_only = read_only
        self._replaying = False

    async def session_update(self, session_id: str, update: BaseModel, **_: Any) -> None:
        if self.prompted:
            emit("update", update)
        else:
            self._replaying = True

    async def wait_out_the_replay(self) -> None:
        """Wait until updates stop. Gemini CLI still replays after it reports the session loaded."""
        self._replaying = True
        while self._replaying:
            self._replaying = False
            await asyncio.sleep(REPLAY_ENDS_SECONDS)

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        """Allow or reject one call. Never "always", which an agent saves in the user's settings."""
        refused = self._read_only and tool_call.kind not in HARMLESS
        wanted = "reject_once" if refused else "allow_once"
        option = next((it for it in options if it.kind == wanted), None)
        if refused or not option:
            emit("denied", tool_call)
        if option:
            chosen = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
            return schema.RequestPermissionResponse(outcome=chosen)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))


async def open_session(agent: ClientSideConnection, session: str | None) -> tuple[str, Opened]:
    hello = await agent.initialize(protocol_version=acp.PROTOCOL_VERSION)
    if hello.protocol_version != acp.PROTOCOL_VERSION:
        versions = f"It speaks version {hello.protocol_version}, and vc {acp.PROTOCOL_VERSION}."
        raise acp.RequestError(UNABLE, versions)
    if session is None:
        new = await agent.new_session(cwd=os.getcwd(), mcp_servers=[])
        return new.session_id, new
    able = hello.agent_capabilities or schema.AgentCapabilities()
    can_resume = able.session_capabilities and able.session_capabilities.resume
    if not (can_resume or able.load_session):
        raise acp.RequestError(UNABLE, "It can neither resume nor load a session.")
    reopen = agent.resume_session if can_resume else agent.load_session
    return session, await reopen(session_id=session, cwd=os.getcwd(), mcp_servers=[])


def model_option(opened: Opened) -> Any:
    return next((it for it in opened.config_options or () if it.category == "model"), None)


async def choose_model(
    agent: ClientSideConnection, session: str, opened: Opened, model: str
) -> None:
    if (choice := model_option(opened)) is None:
        raise acp.RequestError(UNABLE, "It offers no choice of model. Name the model in `args`.")
    await agent.set_config_option(config_id=choice.id, session_id=session, value=model)


async def put_prompt(agent: ClientSideConnection, session: str, prompt: str) -> None:
    loop, cancellations = asyncio.get_running_loop(), []
    loop.add_signal_handler(
        signal.SIGURG, lambda: cancellations.append(loop.create_task(agent.cancel(session)))
    )
    text = schema.TextContentBlock(type="text", text=prompt)
    result = await agent.prompt(session_id=session, prompt=[text])
    if cancellations:  # opencode may call it the end of its turn
        result.stop_reason = "cancelled"
    emit("result", result)


async def relay(stderr: asyncio.StreamReader, retry_line: str) -> None:
    """Pass the agent's standard error on, and emit `retry` for each line that matches."""
    async for line in stderr:
        sys.stderr.buffer.write(line)
        sys.stderr.flush()
        if found := re.search(retry_line, line.decode(errors="replace")):
            emit("retry", {"error": found[1]})


async def converse(options: argparse.Namespace, prompt: str) -> None:
    client = Client(read_only=options.read_only)
    pipes = PIPES | {"stderr": asyncio.subprocess.PIPE if options.retry_line else None}
    async with acp.spawn_agent_process(
        cast(acp.Client, client), *options.command, env=os.environ, transport_kwargs=pipes
    ) as (agent, process):
        _relay_task = process.stderr and asyncio.create_task(
            relay(process.stderr, options.retry_line)
        )
        try:
            session, opened = await open_session(agent, options.session)
            if isinstance(opened, schema.LoadSessionResponse):
                await client.wait_out_the_replay()
            if options.model:
                await choose_model(agent, session, opened, options.model)
            model = options.model or ((choice := model_option(opened)) and choice.current_value)
            emit("session", {"id": session, "model": model})
            client.prompted = True
            await put_prompt(agent, session, prompt)
        except acp.RequestError as error:
            emit("error", error.to_error_obj())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--session", help="resume this one")
    parser.add_argument("--model")
    parser.add_argument("--read-only", action="store_true")
    parser.add_argument("--retry-line", help="a pattern for the agent's standard error")
    parser.add_argument("command", nargs="+")
    try:
        asyncio.run(converse(parser.parse_args(), sys.stdin.buffer.read().decode()))
    except (OSError, ValueError) as error:
        sys.exit(f"The agent stopped speaking the Agent Client Protocol: {error}")


if __name__ == "__main__":
    main()
