"""Languages other than English: which one a text is in, and its stop words and stems."""

from fadewell.text.language.guessing import is_english

__all__ = ["is_english"]
