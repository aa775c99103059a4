"""The grammatical features that a statement records."""

from enum import StrEnum


class Aspect(StrEnum):
    STATE = "state"  # "I live in Hanoi"
    NEW = "new"  # "I live in Hanoi now"
    CHANGE = "change"  # "I moved to Hanoi"
    PAST = "past"  # "I lived in Hanoi"


class ValueKind(StrEnum):
    """What sort of thing an object is. Values of different kinds seldom compete."""

    NAME = "name"  # "Hanoi", "stg-1"
    DEFINITE = "definite"  # "the shed"
    INDEFINITE = "indefinite"  # "a flat"
    QUALITY = "quality"  # "slow"
    PLAIN = "plain"  # "coffee"
