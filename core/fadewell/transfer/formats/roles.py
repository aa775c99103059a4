"""The many names of the parties to a chat with an assistant. A name that is unknown is nobody's."""

import re
from collections.abc import Mapping, Sequence

from fadewell.errors import InvalidInputError
from fadewell.runtime.caches import cache_of_words
from fadewell.transfer.formats import fields

_NAMES = {
    "user": r"user|human|you|benutzer|nutzer|utilisateur|usu[aá]rio|utente|gebruiker|użytkownik"
    r"|пользователь|用户|用戶|ユーザー|사용자",
    "assistant": r"(?:ai|ki|ia)?(?:assist[ae]nte?)|ai|bot|model|chatbot|llm|asistente|asystent"
    r"|ассистент|助手|アシスタント|어시스턴트|(?:chat)?gpt(?:\d\w*)?|(?:github)?copilot|deepseek\w*"
    r"|(?:gemini|grok|qwen)(?:\d\w*|pro|flash)?|claude(?:\d\w*|ai|code|(?:opus|sonnet|haiku)\w*)",
    "system": r"system|developer|système|sistema|система|系统",
    "tool": r"(?:tool|function)(?:(?:call|use)?(?:result|response|output|return)s?|calls?|use)?"
    r"|ipython|werkzeug|outil|herramienta|工具",
}
_PATTERNS = {role: re.compile(rf"(?:{n})(?:message(?:chunk)?)?") for role, n in _NAMES.items()}
# As a speaker, each of these may be a person, or a label in a note.
_ONLY_AS_ROLE = {"claude": "assistant", "observation": "tool", "reasoning": "tool"}
_FLAGS = {"isuser": "user", "ishuman": "user", "iscreatedbyuser": "user", "fromuser": "user"}
_FLAGS |= dict.fromkeys(["isbot", "isai", "isassistant", "frombot"], "assistant")
_LONGEST_ROLE = 40


@cache_of_words(4_096)
def usual_role(name: str) -> str | None:
    """User, assistant, system or tool, by any of their names. None for a person's name."""
    plain = fields.plain(name)
    return next((role for role, names in _PATTERNS.items() if names.fullmatch(plain)), None)


def stated_role(name: str) -> str | None:
    """The same, for a name that is known to be a role."""
    return usual_role(name) or _ONLY_AS_ROLE.get(fields.plain(name))


def speaking_role(name: str) -> str | None:
    """User or assistant, in a chat between the two. None for a system prompt or a tool."""
    if (role := stated_role(name)) is None:
        raise InvalidInputError(f"the role {name[:_LONGEST_ROLE]!r} is unknown.")
    return role if role in ("user", "assistant") else None


def hidden_roles(rows: Sequence[Mapping[str, object]]) -> list[str]:
    """Each row's role, if a column of any name holds roles, or says whether the user spoke."""
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = [_cell(row.get(name)) for row in rows]
        if flagged := _FLAGS.get(fields.plain(name)):
            other = "assistant" if flagged == "user" else "user"
            return [cell and (flagged if fields.to_flag(cell, name) else other) for cell in cells]
        if _are_roles(name, cells):
            return cells
    return []


def _cell(value: object) -> str:
    text = "" if value is None or isinstance(value, dict | list) else str(value).strip()
    return text if len(text) <= _LONGEST_ROLE else ""


def _are_roles(column: str, cells: list[str]) -> bool:
    """A column may hold "AI" as a topic, so one role counts only where two parties take turns."""
    roles = {stated_role(cell) for cell in set(cells)} - {None}
    takes_turns = len(set(cells)) == 2 and all(map(str.__ne__, cells, cells[1:])) and all(cells)
    if fields.plain(column) == "type" and roles & {"user", "assistant"}:
        return "assistant" in roles or len(set(cells) - {""}) > 1
    return ("user" in roles and len(roles) > 1) or (
        takes_turns and ("user" in roles or (bool(roles) and len(cells) > 3))
    )
