"""Finding payment cards with their codes, IBANs and national ids.

A number counts if its form and its check digits leave little doubt, or if a label says what it is.
"""

import re
from collections.abc import Callable, Iterator
from importlib import import_module

from fadewell.text.spans import Span

_DIGITS = re.compile(r"\d\W?\d\W?\d")  # Every such number has this, and most prose does not.
_LOOK_BACK, _LOOK_AHEAD = 40, 60

_CARD = re.compile(
    r"(?<![\w.+/-])(?:\d{13,19}|\d{4}(?P<gap>[ .-] ?)(?:\d{6}(?P=gap)\d{4,5}"
    r"|\d{4}(?P=gap)\d{4}(?P=gap)\d{4}))(?![\w-]|\.\d)"
)
_ISSUED = re.compile(
    r"(?:4\d\d\d|5[0-8]\d\d|2[2-7]\d\d|35\d\d|6\d{3})\d{12}(?:\d{3})?|3[0467]\d{12,13}"
)
_CARD_LABEL = re.compile(
    r"\b(?:card|visa|master ?card|amex|cc|\w*karte\w*|carte|tarjeta|cart[aã]o?)\b", re.IGNORECASE
)
_OTHER_LABEL = re.compile(
    r"\b(?:order|tracking|parcel|invoice|ref(?:erence)?|booking|serial|ticket|imei|isbn|phone|"
    r"bestell\w*|pedido|commande)\b",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"\b(?:cv[vcn]2?|csc|(?:security|card) code|pr[üu]fnummer|pr[üu]fziffer|cryptogramme)\b"
    r"\D{0,20}?(?<![\w/])(?P<value>\d{3,4})(?![\w/])",
    re.IGNORECASE,
)
# What follows a card's number is its expiry and its code, with or without labels.
_AFTER_CARD = re.compile(r"(?<![\w/$£€.])(?:[01]?\d ?/ ?(?:20)?\d\d|\d{3,4})(?![\w/]|[.,]\d)")
_CODE_WORD = re.compile(
    r"\W*|.*\b(?:code|back|exp\w*|valid|thru|until|bis|cv\w+|pin)\b\D{0,12}", re.I
)

_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?:[ -]?[A-Z\d]){11,30}\b", re.IGNORECASE | re.ASCII)

# Forms that little else has, each with the module of python-stdnum that checks it.
_IDS = {
    r"\d{3}-\d\d-\d{4}": "us.ssn",
    r"[\dXYZ]\d{7}-?[A-Z]": "es.nif",
    r"\d{3}\.\d{3}\.\d{3}-\d\d": "br.cpf",
    r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]": "it.codicefiscale",
    r"[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d": "fr.nir",
    r"\d{17}[\dX]": "cn.ric",
    r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d": "mx.curp",
    r"\d{6}-[1-4]\d{6}": "kr.rrn",
    r"(?:19|20)\d{6}-\d{4}": "se.personnummer",
    r"756\.\d{4}\.\d{4}\.\d\d": "ch.ssn",
    r"[2-9]\d{3} \d{4} \d{4}": "in_.aadhaar",
    r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]": None,  # British, with no check digit.
}
_ID_FORMS = [
    (re.compile(rf"(?<![\w.+-])(?<!\d )(?:{form})(?![\w-]|[. ]\d)", re.ASCII), module)
    for form, module in _IDS.items()
]
_ID_LABEL = (
    r"ssn|social(?: security| insurance)?|nino|national (?:insurance|id\w*)|(?:id|identity) card"
    r"|tax(?:payer)? (?:id|file|number)|passport|driv\w+'?s? licen[cs]e|nhs|dni|cpf|bsn|pesel|iban"
    r"|(?-i:NI|SIN|TFN|PPS|NRIC|NIE)|aadha?ar|personnummer|codice fiscale|steuer-?id\w*|cccd"
    r"|\w*ausweis\w*|sozialversicherungs\w*|身份证号?码?是?"
)
_LABELLED_ID = re.compile(
    rf"(?<![a-z])(?:{_ID_LABEL})(?:\W{{1,3}}(?:card|number|num|no|nr|is|ist|lautet|es|é|là)){{0,3}}"
    r"[^\w\n]{0,4}(?!\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4}\b)"  # That is a date.
    r"(?P<value>(?-i:[A-Z]{2} )?[A-Z]{0,6}(?:\d[A-Z]{0,3}(?:[ .-](?=\d))?){6,32}(?-i: [A-D]\b)?)",
    re.IGNORECASE,
)


def personal_numbers(text: str) -> list[Span]:
    """They may overlap."""
    if not _DIGITS.search(text):
        return []
    labelled = (
        each.span("value") for form in (_CODE, _LABELLED_ID) for each in form.finditer(text)
    )
    return [*_cards(text), *_ibans(text), *_ids(text), *labelled]


def _cards(text: str) -> Iterator[Span]:
    for found in _CARD.finditer(text):
        digits, label = re.sub(r"\D", "", found[0]), _label_before(text, found.start())
        is_valid = _ISSUED.fullmatch(digits) and _check("luhn")(digits)
        if label is _CARD_LABEL or (is_valid and label is None):
            yield found.span()
            yield from _after_card(text, found.end())


def _after_card(text: str, start: int) -> Iterator[Span]:
    for found in _AFTER_CARD.finditer(text, start, start + _LOOK_AHEAD):
        if _CODE_WORD.fullmatch(text, start, found.start()):
            yield found.span()
            start = found.end()


def _ibans(text: str) -> Iterator[Span]:
    """The form may run on into the next words, so each ending is tried."""
    for found in _IBAN.finditer(text):
        stops = (word.end() for word in re.finditer(r"\w+", found[0]))
        if length := next((stop for stop in stops if _check("iban")(found[0][:stop])), 0):
            yield found.start(), found.start() + length


def _ids(text: str) -> Iterator[Span]:
    for form, module in _ID_FORMS:
        for found in form.finditer(text):
            is_valid = module is None or _check(module)(found[0])
            if is_valid and _label_before(text, found.start()) is not _OTHER_LABEL:
                yield found.span()


def _label_before(text: str, position: int) -> re.Pattern[str] | None:
    """Which sort of label stands nearest."""
    start = max(0, position - _LOOK_BACK)
    found = [
        e for sort in (_CARD_LABEL, _OTHER_LABEL) for e in sort.finditer(text, start, position)
    ]
    return max(found, key=re.Match.start).re if found else None


def _check(module: str) -> Callable[[str], bool]:
    is_valid: Callable[[str], bool] = import_module(f"stdnum.{module}").is_valid
    return is_valid
