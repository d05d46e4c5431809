"""A scripted model server, for testing real coding-agent CLIs with no network.

Speaks Anthropic Messages, OpenAI Responses, OpenAI Chat Completions and Gemini on loopback.

    python scripted_model.py script.json [--port N] [--log requests.jsonl]

The first line on stdout is the base URL. The script is read again on every request:

    {"rules": [{"match": "text in the prompt", "turns": [
        {"shell": "echo hi > a.txt"},            call the agent's shell tool
        {"read": "/a/file", "line": 7},          read from that line, with the agent's own tool
        {"tool": "Write", "input": {...}},       call any tool by name
        {"output": {"status": "done"}},          give structured output
        {"say": "text"},                         end with plain text
        {"http": 429, "error": {...}, "headers": {...}},   fail (both extras optional)
        {"hang": 600}                            send nothing until the agent leaves, or for so long
    ]}]}

No state is kept, so parallel agents can share a server. The newest user message holding
some rule's `match` picks the rule (first listed wins), and the number of tool results after
that message picks the turn. Only tool calls advance: an `http` turn fails every retry too.
Each reply reports 100 input and 20 output tokens, and with `"cached": N` also N tokens read from
the cache, which each API counts in its own way.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import select
import shlex
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
TOKENS_IN, TOKENS_OUT = 100, 20
SHELL_TOOLS = {  # tool name -> the argument that holds the command line
    "Bash": "command",
    "bash": "command",
    "exec_command": "cmd",
    "run_shell_command": "command",
}
READ_TOOLS = {  # tool name -> the arguments for the file and its first line
    "Read": ("file_path", "offset"),
    "read": ("filePath", "offset"),
    "read_file": ("file_path", "start_line"),
}
NO_LOOP = {"unproductive_state_analysis": "It is reading", "unproductive_state_confidence": 0}
ERROR_TYPES = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


@dataclass(frozen=True)
class Reply:
    """Plain text, or, when `tool` is set, a call whose arguments are `text`."""

    text: str
    tool: str | None = None
    freeform: bool = False  # the arguments are raw text, not JSON (Responses only)
    cached: int = 0


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def transcript(request: Json) -> Iterator[str | None]:
    """Yield each piece of user text, and None for each tool result, oldest first."""
    for content in request.get("contents", ()):  # Gemini
        if content["role"] == "user":
            for part in content["parts"]:
                yield None if "functionResponse" in part else part.get("text", "")
    items = request.get("messages") or request.get("input") or []
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        if item.get("role") == "tool" or item.get("type", "").endswith("_call_output"):
            yield None
        elif item.get("role") == "user":
            content = item["content"]
            for part in [{"text": content}] if isinstance(content, str) else content:
                yield None if part.get("type") == "tool_result" else part.get("text", "")


def pick_turn(script: Json, request: Json) -> Json:
    results = 0
    for text in reversed(list(transcript(request))):
        if text is None:
            results += 1
            continue
        for rule in script["rules"]:
            if rule["match"] in text:
                turns: list[Json] = rule["turns"]
                return turns[results] if results < len(turns) else {"say": "Done."}
    return {"http": 400, "error": {"message": "scripted model: no rule matches the prompt"}}


def tool_names(holder: Json) -> Iterator[str]:
    """Yield the tools on offer; Codex may nest them in namespaces or in an input item."""
    for tool in holder.get("tools") or []:
        yield tool.get("function", tool).get("name", "")
        yield from (declared["name"] for declared in tool.get("functionDeclarations", ()))
        yield from tool_names(tool)
    for item in holder.get("input") or []:
        if isinstance(item, dict):
            yield from tool_names(item)


def make_reply(turn: Json, request: Json) -> Reply:
    tools = set(tool_names(request))
    if "tool" in turn:
        return Reply(json.dumps(turn.get("input", {})), turn["tool"])
    if "read" in turn:
        file, line = turn["read"], turn.get("line", 1)
        for name in tools & READ_TOOLS.keys():
            return Reply(json.dumps(dict(zip(READ_TOOLS[name], (file, line), strict=True))), name)
        turn = {"shell": shlex.join(["tail", "-n", f"+{line}", file])}  # Codex has no such tool
    if "shell" in turn:
        if not tools:  # a side request, such as naming the session
            return Reply("Scripted session")
        if "exec" in tools:  # Codex's default model reaches the shell through JavaScript
            arguments = json.dumps({"cmd": turn["shell"]})
            return Reply(f"text(await tools.exec_command({arguments}))", "exec", freeform=True)
        name = next((name for name in SHELL_TOOLS if name in tools), "Bash")
        return Reply(json.dumps({SHELL_TOOLS[name]: turn["shell"]}), name)
    if "output" in turn:  # Claude Code wants a tool call; the others want JSON as the last text
        tool = "StructuredOutput" if "StructuredOutput" in tools else None
        return Reply(json.dumps(turn["output"]), tool)
    return Reply(turn.get("say", ""))


def anthropic_messages(reply: Reply, model: str) -> tuple[Json, list[Json]]:
    """Return the whole response and the same response as stream events."""
    block: Json
    if reply.tool:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": reply.text}
        full = block | {"input": json.loads(reply.text)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply.text}
        full = block | {"text": reply.text}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    usage["cache_read_input_tokens"] = reply.cached
    stop = {"stop_reason": "tool_use" if reply.tool else "end_turn", "stop_sequence": None}
    head = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": model}
    opening: Json = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    return head | stop | {"content": [full], "usage": usage}, [
        {"type": "message_start", "message": head | opening},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_usage(reply: Reply, read: str, written: str) -> Json:
    return {
        f"{read}_tokens": TOKENS_IN + reply.cached,
        f"{read}_tokens_details": {"cached_tokens": reply.cached},
        f"{written}_tokens": TOKENS_OUT,
        "total_tokens": TOKENS_IN + reply.cached + TOKENS_OUT,
    }


def openai_responses(reply: Reply, model: str) -> tuple[Json, list[Json]]:
    item: Json = {"id": new_id("fc" if reply.tool else "msg"), "status": "completed"}
    empty: Json
    if reply.freeform:
        item |= {"type": "custom_tool_call", "call_id": new_id("call"), "name": reply.tool}
        item["input"], empty = reply.text, {"input": ""}
        delta = "response.custom_tool_call_input.delta"
    elif reply.tool:
        item |= {"type": "function_call", "call_id": new_id("call"), "name": reply.tool}
        item["arguments"], empty = reply.text, {"arguments": ""}
        delta = "response.function_call_arguments.delta"
    else:
        item |= {"type": "message", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": reply.text, "annotations": []}]
        empty, delta = {"content": []}, "response.output_text.delta"
    usage = openai_usage(reply, "input", "output")
    head = {"id": new_id("resp"), "object": "response", "created_at": 0, "model": model}
    whole = head | {"status": "completed", "output": [item], "usage": usage}
    at = {"output_index": 0}
    return whole, [
        {"type": "response.created", "response": head | {"status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "item": item | empty, **at},
        {"type": delta, "item_id": item["id"], "content_index": 0, "delta": reply.text, **at},
        {"type": "response.output_item.done", "item": item, **at},
        {"type": "response.completed", "response": whole},
    ]


def openai_chat(reply: Reply, model: str) -> tuple[Json, list[Json]]:
    message: Json = {"role": "assistant", "content": None if reply.tool else reply.text}
    if reply.tool:
        call = {"index": 0, "id": new_id("call"), "type": "function"}
        message["tool_calls"] = [call | {"function": {"name": reply.tool, "arguments": reply.text}}]
    usage = openai_usage(reply, "prompt", "completion")
    end = {"index": 0, "finish_reason": "tool_calls" if reply.tool else "stop"}
    head = {"id": new_id("chatcmpl"), "object": "chat.completion", "created": 0, "model": model}
    chunk = head | {"object": "chat.completion.chunk"}
    return head | {"choices": [end | {"message": message}], "usage": usage}, [
        chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        chunk | {"choices": [end | {"delta": {}}], "usage": usage},
    ]


def gemini_content(reply: Reply, model: str) -> tuple[Json, list[Json]]:
    part: Json = {"text": reply.text}
    if reply.tool:
        part = {"functionCall": {"name": reply.tool, "args": json.loads(reply.text)}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": TOKENS_IN + reply.cached, "candidatesTokenCount": TOKENS_OUT}
    usage["cachedContentTokenCount"] = reply.cached
    whole = {"candidates": [candidate], "usageMetadata": usage}
    return whole, [whole]


DIALECTS = {
    "streamGenerateContent": gemini_content,
    "messages": anthropic_messages,
    "responses": openai_responses,
    "completions": openai_chat,
}


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_GET(self) -> None:
        self.fail({"http": 404})

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        endpoint = self.path.partition("?")[0].rpartition("/")[2].rpartition(":")[2]
        if endpoint == "generateContent":  # after 30 turns, Gemini CLI asks whether it is in a loop
            whole, _ = gemini_content(Reply(json.dumps(NO_LOOP)), "")
            return self.send(200, json.dumps(whole))
        if endpoint not in DIALECTS:
            return self.fail({"http": 404})
        try:
            request = json.loads(raw)
            turn = pick_turn(json.loads(self.server.script.read_text()), request)
        except (OSError, ValueError, KeyError) as error:
            return self.fail({"http": 400, "error": {"message": f"scripted model: {error!r}"}})
        self.server.record({"time": time.time(), "path": self.path, "turn": turn, "body": request})
        if "hang" in turn:
            select.select([self.connection], [], [], turn["hang"])
            return None
        if "http" in turn:
            return self.fail(turn)
        reply = replace(make_reply(turn, request), cached=turn.get("cached", 0))
        whole, events = DIALECTS[endpoint](reply, request.get("model", ""))
        if endpoint == "streamGenerateContent":
            frames = [f"data: {json.dumps(whole)}\n\n"]
        elif not request.get("stream"):
            return self.send(200, json.dumps(whole))
        elif endpoint == "completions":
            frames = [f"data: {data}\n\n" for data in [*map(json.dumps, events), "[DONE]"]]
        else:
            frames = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]
        return self.send(200, "".join(frames), {"Content-Type": "text/event-stream"})

    def fail(self, turn: Json) -> None:
        status = turn["http"]
        error = {"type": ERROR_TYPES.get(status, "api_error"), "message": f"scripted {status}"}
        body = {"type": "error", "error": error | turn.get("error", {})}
        self.send(status, json.dumps(body), turn.get("headers"))

    def send(self, status: int, body: str, headers: Json | None = None) -> None:
        data = body.encode()
        base = {"Content-Type": "application/json", "Content-Length": len(data)}
        with contextlib.suppress(ConnectionError):  # tests kill agents mid-request
            self.send_response(status)
            for name, value in (base | (headers or {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *args: Any) -> None:
        """Stay quiet; use `--log` to see requests."""


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, script: Path, port: int = 0, log: Path | None = None) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.script, self.log, self.lock = script, log, threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def record(self, entry: Json) -> None:
        if self.log:
            with self.lock, self.log.open("a") as file:
                file.write(json.dumps(entry) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve scripted model replies on loopback.")
    parser.add_argument("script", type=Path)
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--log", type=Path, help="append each request here as a JSON line")
    args = parser.parse_args()
    with ScriptedModel(args.script, args.port, args.log) as server:
        print(server.url, flush=True)  # noqa: T201
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()
