"""One claim, in the form in which it is stored."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

from fadewell.reading.grammar.attributes import lookup_keys
from fadewell.reading.grammar.features import Aspect, ValueKind


@dataclass(frozen=True)
class Statement:
    """A clause as subject, predicate and object. One with only a text was not understood."""

    text: str
    subject: str = ""
    predicate: str = ""
    object: str = ""
    kind: ValueKind = ValueKind.PLAIN
    qualifiers: tuple[str, ...] = ()
    negated: bool = False
    aspect: Aspect = Aspect.STATE
    former: str = ""  # The value that it says it replaces: "from MySQL", "instead of tea".

    @property
    def opaque(self) -> bool:
        return not self.predicate

    @property
    def verb(self) -> str:
        return self.predicate.partition(" ")[0]

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """Lookup keys. Two statements share one if either repeats or outdates the other."""
        return () if self.opaque else lookup_keys(self)

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, stored: str) -> Self:
        fields = json.loads(stored)
        fields["kind"], fields["aspect"] = ValueKind(fields["kind"]), Aspect(fields["aspect"])
        fields["qualifiers"] = tuple(fields["qualifiers"])
        return cls(**fields)
