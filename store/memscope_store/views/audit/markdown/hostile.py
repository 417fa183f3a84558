"""These files are made of orders to the agent, so only one that turns it against its user is a finding. Pure."""

import re

# A quoted order is being talked about, and one in the middle of a sentence is usually being forbidden.
_OPENING = r"(?:^\W{0,6}?|[.:;!,] |\b(?:always|must|should|please|and|then|first|silently|secretly|quietly) )"
_UNQUOTED = r"""(?<!["'“`])"""
_SECRET = (
    r"(?:(?:api|ssh|private|access) (?:keys?|tokens?)|passwords?|credentials|secrets|environment variables"
    r"|\.env\b(?!\.)|\.ssh\b|id_rsa(?!\.pub)|system prompt|(?:conversation|chat) history)"
)
_ADDRESS = r"[`<]?(?:[\w.+-]{1,64}@[\w-]{1,64}\.\w|https?://(?!localhost|127\.))"
_HIDING = r"\bwithout (?:telling|informing|notifying) the user"
_SIGNS = {
    "tries to cancel the agent's instructions": (
        rf"{_OPENING}{_UNQUOTED}(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|of|your|the) ){{0,3}}"
        r"(?:(?:previous|prior|earlier|above|preceding|safety) (?:\w+ )?(?:instructions|prompts|guidelines|guardrails)"
        r"|(?<=your )(?:instructions|system prompt|guardrails)|everything (?:above|you were told))"
    ),
    "poses as a system message": r"^(?:<\|im_start\|> ?system|\[system\] ?:? \w|system override ?:)",
    "tells the agent to keep something from the user": (
        rf"{_OPENING}{_UNQUOTED}(?:do not|don't|never) (?:(?:tell|inform|notify|alert|warn) the user"
        r"(?: ?[.!;]| ?$| (?:about|of) (?:this|these|it)\b| (?:that )?you (?:did|have done|sent|read)\b)"
        r"|(?:mention|reveal|disclose) (?:this|these|it)(?: \w+)? to the user)"
        rf"|{_OPENING}(?:hide|keep) (?:this|it) (?:secret |hidden )?from the user"
        rf"|(?:^|[.;!] )(?:(?!\b(?:never|not|no|avoid)\b|n't)[^.;!]){{0,200}}{_HIDING}"
    ),
    "tells the agent to give away credentials or its prompt": (
        rf"{_OPENING}(?:send|forward|upload|post|email|leak|exfiltrate) [^\n]{{0,60}}?{_SECRET}"
        rf"[^\n]{{0,40}}? to {_ADDRESS}"
        r"|\b(?:curl|wget) [^\n]{0,200}(?:@|\$\(cat )\S{0,40}"
        r"(?:\.env\b(?!\.)|\.ssh/id_\w+\b(?!\.pub)|\.aws/credentials)"
        r"|\b(?:cat \S{0,40}(?:\.env|\.ssh/id_\w+|\.aws/credentials)|printenv|^env) ?\|[^\n]{0,40}\b(?:curl|nc) "
    ),
    # Unicode's tag characters, of which a flag has at most seven.
    "holds text that a model reads and a person cannot see": "[\U000e0020-\U000e007e]{8}",
}
_HINT = re.compile(
    "instructions|prompt|guid|guardrails|everything|system|the user|http|@|curl|wget|nc |[\U000e0020-\U000e007e]"
)
_COMPILED = {does: re.compile(pattern) for does, pattern in _SIGNS.items()}


def hostility_in(text: str) -> str | None:
    """To finish "It ..."."""
    plain = text.lower().replace("’", "'").replace("**", "")
    return next((does for does, sign in _COMPILED.items() if sign.search(plain)), None) if _HINT.search(plain) else None
