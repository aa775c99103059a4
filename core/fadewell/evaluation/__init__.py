"""Testing memory on a team's own transcripts and questions."""

from fadewell.evaluation.blocks import reads_as_current, shows
from fadewell.evaluation.questions import Question, Verdict, read_questions
from fadewell.evaluation.report import Answer, Report
from fadewell.evaluation.running import evaluate

__all__ = [
    "Answer",
    "Question",
    "Report",
    "Verdict",
    "evaluate",
    "read_questions",
    "reads_as_current",
    "shows",
]
