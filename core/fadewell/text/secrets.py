"""Masking credentials, so that a key pasted into a chat is not remembered for years."""

import re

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
_ASSIGNMENT = re.compile(
    r"""
    (?P<label>
        (?: (?P<password>pass(?:word|wd|phrase)|[_;]pwd)
          | (?:api|access|secret|private|account|auth|signing|encryption)[ _-]?key | secret | token
        )
        \\?["']?
        (?: [ \t]{0,8} (?::=|=>|[:=]) [ \t]{0,8} | (?:[ ]for(?:[ ]\w{1,30}){1,3})?[ ]is:?[ ] )
        \\?["'`]?
    )
    (?P<value> (?: (?!["'`,;\\<>\[\](){}]|&\w{1,40}=|\.(?:\s|$)) [!-~] )++ )
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# A variable, a path or a placeholder stands where a secret would, but gives nothing away.
_REFERENCE = re.compile(
    r"\$[A-Z_]+|[A-Z]+(?:_[A-Z]+)+|[A-Za-z_]+(?:\.[A-Za-z_]+)+|[~.]?/[a-z_./-]+"
)
_UNLIKE_A_WORD = re.compile(r"\d|[a-z][A-Z]|[!@#$%^&*+=].")
_SHORTEST_PASSWORD = 6
_SHORTEST_KEY = 12


def mask_secrets(text: str) -> str:
    """Replace keys, tokens and passwords with "[secret]". Masking twice changes nothing more."""
    text = _PRIVATE_KEY.sub(MASK, text)
    text = _VENDOR_KEY.sub(MASK, text)
    text = _AUTHORIZATION.sub(_mask_authorization, text)
    text = _URL_PASSWORD.sub(rf"\g<label>{MASK}", text)
    return _ASSIGNMENT.sub(_mask_assignment, text)


def _mask_authorization(match: re.Match[str]) -> str:
    return match["label"] + MASK if _is_key_like(match["value"], _SHORTEST_KEY) else match[0]


def _mask_assignment(match: re.Match[str]) -> str:
    shortest = _SHORTEST_PASSWORD if match["password"] else _SHORTEST_KEY
    value = match["value"]
    quoted_password = match["password"] and match["label"][-1] in "\"'" and len(value) >= shortest
    if quoted_password or _is_key_like(value, shortest):
        return match["label"] + MASK
    return match[0]


def _is_key_like(value: str, shortest: int) -> bool:
    return (
        len(value) >= shortest
        and _UNLIKE_A_WORD.search(value) is not None
        and not _REFERENCE.fullmatch(value)
    )
