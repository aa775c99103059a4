"""The agents' toolkit, with counts and code bases added. Docstrings are what the model reads."""

from typing import Annotated

from anyio import from_thread
from mcp.server.mcpserver import Context
from pydantic import Field

from fadewell import UserMemory
from fadewell.agents.tools import MIN_BUDGET, Toolkit
from fadewell.codebase import project_namespace
from fadewell.text.envelope import escape
from fadewell_mcp import indexed

_Budget = Annotated[
    int | None,
    Field(description=f"The most tokens to return: 1000 by default, and at least {MIN_BUDGET}."),
]


class ServerToolkit(Toolkit):
    def recall(
        self,
        query: Annotated[str, Field(description="A question, or a key (recall:fiber:...).")],
        offset: Annotated[int, Field(description="Where to go on in a long memory.")] = 0,
        budget: _Budget = None,
    ) -> str:
        """Answer a question from memory and indexed code, or open the memory behind a key.

        Pass the key of a shortened memory, or of a faded one marked [~], to get all of it.
        """
        budget = self._writer(budget).budget
        if holder := indexed.holder_of(self._memory, query):
            return Toolkit(holder).recall(query, offset, budget)
        if project := indexed.best_match(self._memory, query):
            share = _own_share(budget) if indexed.best_score(self._memory, query) else 0
            own = super().recall(query, offset, share) if share else ""
            return self._with_code(own, project, query, budget)
        return super().recall(query, offset, budget)

    def context(
        self,
        query: Annotated[str | None, Field(description="The task or question at hand.")] = None,
        budget: _Budget = None,
    ) -> str:
        """Get a briefing from memory and indexed code before you start on a task.

        With no query, it holds what matters most now.
        """
        budget = self._writer(budget).budget
        if query and query.strip() and (project := indexed.best_match(self._memory, query)):
            own = self._memory.context(query, _own_share(budget)).text
            return self._with_code(own, project, query, budget)
        return super().context(query, budget)

    def stats(self) -> str:
        """Count this user's memories by state, level of detail and kind, and list indexed code."""
        counts = self._memory.stats()
        details = [f"Levels: {_listed(counts.levels)}", f"Kinds: {_listed(counts.kinds)}"]
        if counts.queued:
            details.append(f"Queued jobs: {counts.queued}, {counts.failing} failing")
        if person := self._person():
            details.append(f"Those are of {self._memory.namespace}.")
            details.append(f"Personal memories, for every project: {person.stats().total}")
        for project in indexed.code_bases(self._memory):
            details.append(f"Code: {escape(project.namespace, ' ')}, {project.stats().total} notes")
        return self._writer().report(
            f"Memories: {counts.total} ({counts.active} active, {counts.dormant} dormant, "
            f"{counts.pinned} pinned). Superseded: {counts.superseded}.",
            details,
        )

    def index(
        self,
        path: Annotated[str, Field(description="The absolute path of the project's folder.")],
        request: Context,
    ) -> str:
        """Remember a code base's files, classes, functions and docs, for `recall` and `context`.

        Run it again after changes. Only folders that the user has allowed can be indexed.
        """
        bank = self._memory.bank
        folder = indexed.confined(path, bank.config.mcp.index_roots)
        project = bank.user(self._memory.user_id, project_namespace(folder))
        report = project.index_code(
            folder, progress=lambda *step: from_thread.run(request.report_progress, *step)
        )
        return self._writer().report(
            f"Files read: {report.files}, skipped: {len(report.skipped)}. Notes added: "
            f"{report.added}, updated: {report.updated}, removed: {report.removed}, "
            f"unchanged: {report.unchanged}.",
            [escape(warning) for warning in report.warnings],
        )

    def _with_code(self, own: str, project: UserMemory, query: str, budget: int) -> str:
        """The user's own memories, and the project's best notes in the rest of the budget."""
        own = own and f"{own}\n"
        left = budget - project.bank.count_tokens(own)
        return own + Toolkit(project).search(query, budget=left)


def _own_share(budget: int) -> int:
    """Half goes to the user's memories, unless that leaves the code too little."""
    return half if (half := budget // 2) > MIN_BUDGET else 0


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items()) or "none"
