"""What a harness or a model puts into a message beside its author's words."""

import re

_CODE = r"```.*?```|`[^`\n]+`"
_TAGS = {
    # Harnesses name their tags by families, such as <system-reminder> and <ide_selection>.
    "user": r"(?:system|ide|command|local-command|environment|user-prompt)[-_][\w-]{1,40}",
    "assistant": r"(?:\w{1,12}:)?(?:think(?:ing)?|thoughts?|reasoning|scratchpad|inner_monologue)",
}
_TOKENS = {
    role: re.compile(
        rf"{_CODE}|<(?P<closing>/)?(?P<name>{tags})(?:\s[^<>]{{0,200}})?>", re.S | re.I
    )
    for role, tags in _TAGS.items()
}


def spoken(text: str, role: str) -> str:
    """A user's message without a harness's notes, or a reply without the model's reasoning.

    A tag that is quoted as code, or only mentioned, stays.
    """
    if role not in _TOKENS or "<" not in text:
        return text
    kept: list[str] = []
    done = 0  # The text before this is kept or dropped already.
    opened: re.Match[str] | None = None
    for tag in _TOKENS[role].finditer(text):
        if not tag["name"]:
            continue
        if not tag["closing"]:
            opened = opened or tag
        elif opened and opened["name"].lower() == tag["name"].lower():
            kept.append(text[done : opened.start()])
            done, opened = tag.end(), None
        elif role == "assistant" and not (opened or done) and text[: tag.start()].endswith("\n"):
            done = tag.end()  # Some chat templates put the opening tag in the prompt.
    if opened and role == "assistant" and not text[: opened.start()].strip():
        return ""  # The reply was cut off while the model was still reasoning.
    return "".join([*kept, text[done:]]).strip() if done else text
