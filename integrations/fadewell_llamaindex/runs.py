"""Which memory the caller gave to the run that is starting.

A `Context` keeps its first memory, and ignores the `memory=` of a later run. LlamaIndex's
instrumentation shows the event that starts a run, so the kept one can see that another was meant.
"""

from contextvars import ContextVar
from typing import Any

from llama_index.core.agent.workflow.workflow_events import AgentWorkflowStartEvent
from llama_index.core.instrumentation import get_dispatcher  # type: ignore[attr-defined]
from llama_index.core.instrumentation.span_handlers import NullSpanHandler

# Each step of a workflow is a task of its own, so this is set only within a run's first step.
given_memory: ContextVar[object] = ContextVar("fadewell_given_memory", default=None)


class _StartListener(NullSpanHandler):
    def span_enter(self, id_: str, bound_args: Any, *_: Any, **__: Any) -> None:
        if isinstance(event := bound_args.arguments.get("ev"), AgentWorkflowStartEvent):
            given_memory.set(event.get("memory"))


get_dispatcher().add_span_handler(_StartListener())
