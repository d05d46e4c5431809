"""Remove secrets from text that is about to be published."""

import os
import re
from base64 import b64encode
from urllib.parse import quote

from executor.configuration.secrets import redact

REMOVED = "[secret]"
SHORTEST = 6  # a shorter value is a switch, and would match ordinary words
_NAME = r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private)[_-]?key)"
_VARIABLE = re.compile(rf"(?i){_NAME}|(?:^|_)(?:key|pass|pat|auth|dsn|cookie|webhook)$|_pwd$")
_PASSWORD_IN_ADDRESS = re.compile(r"://[^\s/:@]*:([^\s/]+)@")
_SHAPES = re.compile(
    r"""(?sx) -----BEGIN[ A-Z]*PRIVATE[ ]KEY.*?(?:-----END[ A-Z]*-----|\Z)
    | \b(?:gh[pousr]_|github_pat_|glpat-|[sr]k_(?:live|test)_|xox[a-z]-|AIza)[\w-]{16,}
    | (?<![\w-])(?:sk|pypi)-(?=[\w-]*[\dA-Z])[\w-]{16,}
    | \b(?:npm|hf)_[A-Za-z\d]{30,} | \b(?:AKIA|ASIA)[A-Z\d]{16}\b
    | (?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
    | (?<=://)[^\s/]+(?=@) | (?<=hooks\.slack\.com/)\S+"""
)
# The group that matches names a secret, and the rest is its value.
_NAMED = re.compile(
    rf"""(?imx) ( \b(?:authorization|cookie)["']?:[ ]* ) [^\n]+
    | ( \b(?:bearer|token)[ ]+ ) (?=\S*\d)[\w.~+/=-]{{12,}}
    | ( --(?:\w+-)?{_NAME}[ ]+ | \bcurl\b[^\n]{{0,200}}?[ ](?:-u|--user)[ ]+ ) [^\s-]\S{{5,}}
    | ( passw(?:or)?d:[ ]* ) \S{{{SHORTEST},}}$
    | ( (?:{_NAME}|_key(?:_base)?|_pass|\w_pwd|\bsig(?:nature)?)["']?[ ]*[=:][ ]* )
      (?: "[^"\n]{{{SHORTEST},}}" | '[^'\n]{{{SHORTEST},}}'
        | (?: (?<==) | (?=[^\s"'`]*\d) ) [^\s"'`]{{{SHORTEST},}} )"""
)


def without_secrets(text: str) -> str:
    """Remove the secrets that this process knows, and whatever looks like or is called one."""
    text = _SHAPES.sub(REMOVED, without_known_secrets(text))
    return _NAMED.sub(lambda found: f"{next(filter(None, found.groups()))}{REMOVED}", text)


def without_known_secrets(text: str) -> str:
    """Remove the token, and the values of our variables that are named like secrets."""
    for value in sorted(_known(), key=len, reverse=True):
        text = text.replace(value, REMOVED)
    return redact(text)


def _known() -> set[str]:
    values = {value for name, value in os.environ.items() if _VARIABLE.search(name)}
    values.update(_PASSWORD_IN_ADDRESS.findall(" ".join(os.environ.values())))
    return {
        form
        for value in map(str.strip, values)
        if len(value) >= SHORTEST and not value.isdecimal()
        for form in (value, quote(os.fsencode(value), ""), b64encode(os.fsencode(value)).decode())
    }
