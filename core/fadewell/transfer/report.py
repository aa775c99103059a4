"""What an import tells its caller."""

from dataclasses import dataclass, field


@dataclass
class ImportReport:
    """What `import_file` read, and what became of it."""

    format: str
    encoding: str
    added: int = 0
    unchanged: int = 0  # Already in the store, or forgotten there.
    skipped: int = 0  # System prompts, and messages without text.
    warnings: list[str] = field(default_factory=list)
