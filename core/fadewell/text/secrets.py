"""Masking credentials and cards, so that one pasted into a chat is not remembered for years."""

import re
from collections.abc import Iterable

from fadewell.text.labelled_secrets import is_key_like, labelled_secrets
from fadewell.text.personal_numbers import personal_numbers
from fadewell.text.said_secrets import answered_secrets, said_secrets
from fadewell.text.spans import Span

MASK = "[secret]"

# A key that was cut short has no END line: its body is then the base64 that follows.
_PRIVATE_KEY = re.compile(
    r"""
    -----BEGIN[ A-Z0-9]{0,30}PRIVATE[ ]KEY(?:[ ]BLOCK)?-----
    (?:
        (?:[^-]|-(?!----))*+ -----END[ A-Z0-9]{0,50}-----
      | (?: (?:\s|\\[rn])*+
            (?: (?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+ | [A-Za-z0-9+/=]{20,}+ )
        )*+
        (?: (?:\r?\n|\\n) [A-Za-z0-9+/=]++ (?![ ]\w) )?
    )
    """,
    re.VERBOSE,
)
_VENDOR_KEY = re.compile(
    r"""
    (?: (?<![\w-]) | (?<=\\n) )
    (?: sk-(?=[\w-]{0,200}?[A-Z0-9])(?=[\w-]{0,200}?[^\W_]{12})[\w-]{20}   # OpenAI, Anthropic
      | [sr]k_(?:live|test)_\w{16} | whsec_\w{24}                         # Stripe
      | gh[pousr]_\w{30} | github_pat_\w{30} | glpat-[\w-]{20}
      | (?:AKIA|ASIA)[A-Z0-9]{16}                                         # AWS
      | AIza[\w-]{30} | GOCSPX-[\w-]{20} | ya29\.[\w-]{20}                # Google
      | (?:xox[abeprs]|xapp)-\d[\w-]{10}                                  # Slack
      | (?:hf_|gsk_|r8_|npm_|xai-|pplx-|shpat_|do[opr]_v1_|lsv2_(?:pt|sk)_)[^\W_]{30}
      | (?:pypi-AgE|nvapi-|tvly-|dckr_pat_|hvs\.)[\w-]{24}
      | SG\.[\w-]{16,40}\.[\w-]{16}                                       # SendGrid
      | \d{8,10}:AA[\w-]{30}                                              # Telegram
      | eyJ[\w-]{8,}+\.[\w-]{8,}+\.                                       # JSON Web Token
    ) [\w-]*+
    """,
    re.VERBOSE | re.ASCII,
)
_URL_PASSWORD = re.compile(r"(?P<label>://[^\s:/@\[]{0,200}+:)[^\s/?#\"]{1,200}(?=@[\w\[])")
_AUTHORIZATION = re.compile(
    r"(?P<label>\b(?:bearer|authorization[\"']?:[ \"']{0,3}(?:basic|token))[ ]{1,3})"
    r"(?P<value>[\w~+/=-]++(?:\.[\w~+/=-]++)*+)",
    re.IGNORECASE | re.ASCII,
)
_WEBHOOK = re.compile(
    r"(?P<label>://(?:hooks\.slack\.com/\w+/\w+/\w+|discord(?:app)?\.com/api/webhooks/\d+)/)[\w-]{20,}"
)
_COMMAND_PASSWORD = re.compile(
    r"(?P<label>curl [^\n]{0,300}?(?<= )(?:-u|--user) ?[\"']?[^\s:]{1,100}:"
    r"|(?:mysql|mysqldump|mariadb) [^\n]{0,300}?(?<= )-p[\"']?"
    r"|(?:sshpass|docker login) [^\n]{0,300}?(?<= )-p [\"']?)"
    r"[^\s\"'$<{\[][^\s\"']{3,}"
)
_LONG_RUN = re.compile(r"[\w-]{15}", re.ASCII)  # Every vendor's key has one, and little prose does.


def mask_secrets(text: str) -> str:
    """Replace keys, passwords, cards and ids with "[secret]". A second run changes nothing."""
    text = _PRIVATE_KEY.sub(MASK, text)
    if _LONG_RUN.search(text) or "eyJ" in text:
        text = _VENDOR_KEY.sub(MASK, text)
    if "bearer" in (lowered := text.lower()) or "authorization" in lowered:
        text = _AUTHORIZATION.sub(_mask_authorization, text)
    for pattern in (_URL_PASSWORD, _WEBHOOK, _COMMAND_PASSWORD):
        text = pattern.sub(rf"\g<label>{MASK}", text)
    return _masked(text, [*labelled_secrets(text), *personal_numbers(text), *said_secrets(text)])


def mask_in_conversation(text: str, last: str, before_last: str) -> str:
    """Mask what only the two messages before a text give away.

    That is a secret for which the last one asked, and one of the last one's that the text repeats.
    """
    told = [*answered_secrets(before_last, last), *said_secrets(last)]
    told += [span for span in labelled_secrets(last) if is_key_like(last[slice(*span)], 0)]
    patterns = {rf"(?<!\w){re.escape(last[slice(*span)])}(?!\w)" for span in told}
    repeated = [found.span() for each in patterns for found in re.finditer(each, text)]
    return _masked(text, [*answered_secrets(last, text), *repeated])


def _masked(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, stop in sorted(spans):
        pieces += [text[done:start], MASK] if start >= done else []
        done = max(done, stop)
    return "".join([*pieces, text[done:]])


def _mask_authorization(match: re.Match[str]) -> str:
    return match["label"] + MASK if is_key_like(match["value"]) else match[0]
