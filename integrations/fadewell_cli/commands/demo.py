"""The demo's command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def demo(
    file: Annotated[
        Path | None, Argument(help="Conversations in LoCoMo's format, in place of the story.")
    ] = None,
    budget: Annotated[
        int | None, Option(min=0, help="Tokens for each context: 200, or 500 with a file.")
    ] = None,
    conversation: Annotated[int, Option(min=1, help="Which of the file's conversations.")] = 1,
    questions: Annotated[int, Option(min=0, help="How many of the file's questions.")] = 5,
) -> None:
    """Watch months of conversation fade and come back."""
    from fadewell_cli.demo.recorded import play_file
    from fadewell_cli.demo.stage import temporary_stage
    from fadewell_cli.demo.story import play_story

    with temporary_stage() as stage:
        if file is None:
            play_story(stage, 200 if budget is None else budget)
        else:
            play_file(stage, file, conversation, questions, 500 if budget is None else budget)
