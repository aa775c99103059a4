"""Telling English from other languages, which the parser would misread."""

import re

from fadewell.text.english import STOP_WORDS

# Frequent words of other languages in Latin script that are not English words.
_FOREIGN = """
ich ist und nicht mein meine der das ein eine wir mit auf nach jetzt bin habe wohne
je est et le les une mon mes nous pas dans avec suis du au j'ai j'habite j'aime c'est
yo es el los una mi mis está estoy soy tengo que por para con ahora en vivo gusta del
eu é não meu minha uma em moro estou sou io è il sono mio non nel ho abito
ik het een mijn niet zijn woon op voor naar jag är och inte jeg er ikke jest nie się mój jestem
saya aku dan yang tidak adalah di ve bir benim değil
tôi là của và không ở có mình tầng được toi cua khong minh
thế nào gì đâu này những người hôm bị với vào một các rất đã sẽ đang nhà nhiêu thứ ngày
"""
_FOREIGN_WORDS = frozenset(_FOREIGN.split())
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_BEYOND_LATIN = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_SAMPLE = 2_000


def is_english(text: str) -> bool:
    sample = text[:_SAMPLE].lower().replace("’", "'")
    words = _WORD.findall(sample)
    english = sum(word in STOP_WORDS for word in words)
    foreign = sum(word in _FOREIGN_WORDS or bool(_BEYOND_LATIN.search(word)) for word in words)
    return foreign == 0 or english > foreign
