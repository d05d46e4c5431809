"""The flags, variables and quirks of each program that speaks the Agent Client Protocol."""

from dataclasses import dataclass, field

from executor.agents.command import MODEL_VARIABLES


@dataclass(frozen=True)
class Preset:
    args: tuple[str, ...] = ()  # what makes it speak the protocol
    variables: tuple[str, ...] = MODEL_VARIABLES
    log_in: str = "Log it in, then restart."
    billing: dict[str, str] = field(default_factory=dict)
    model_flag: str | None = None  # without one, the model is chosen through the protocol
    read_only_env: dict[str, str] = field(default_factory=dict)
    gives_totals: bool = True  # its tokens are the session's, as the protocol asks, not the call's
    retry_line: str | None = None  # a pattern for standard error, whose group is the model's error


PRESETS = {
    "acp": Preset(),
    "opencode": Preset(
        args=("acp", "--print-logs", "--log-level", "ERROR"),
        variables=("OPENCODE_*", *MODEL_VARIABLES),
        log_in="Run `opencode auth login`, then restart.",
        # It asks no permission unless told to, and a refusal would end its turn.
        read_only_env={
            "OPENCODE_PERMISSION": '{"edit": "deny", "bash": "deny", "external_directory": "allow"}'
        },
        gives_totals=False,
        # Only its log shows that it is waiting out a `retry-after`.
        retry_line=r'message="stream error".* small=false .*error\.error=(.*)',
    ),
    "gemini": Preset(
        args=("--acp",),
        variables=("GEMINI_*", "GOOGLE_*"),
        log_in="Run `gemini` and log in, or set GEMINI_API_KEY, then restart.",
        billing={"GOOGLE_GENAI_USE_VERTEXAI": "Vertex AI", "GEMINI_API_KEY": "API key"},
        model_flag="--model",
        gives_totals=False,
    ),
}
