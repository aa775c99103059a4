"""The patterns by which `authorship` tells borrowed words from a speaker's own."""

import re


def _cue(pattern: str) -> re.Pattern[str]:
    """In a cue, `_` stands for a space, and an apostrophe may be curly or left out."""
    spelt_out = pattern.replace("_", r"[^\S\n]{1,4}").replace("'", "['’]?")
    return re.compile(spelt_out, re.IGNORECASE | re.VERBOSE | re.MULTILINE)


# Marks in the text itself.

CODE = re.compile(
    r"""
      ```(?s:.*?)(?:```|\Z)
    | ^[^\S\n]{0,40} (?: (?:\#|//|--)\ .*(?!\n[-*]\ ) | /\*.* | (?:def|class|function)\ \w+[(:].*
                       | (?:(?:const|let|var)\ )?[\w.\[\]]{1,60}\ ?[+:]?=\ ?["'\[{].*
                       | [\w.]{1,60}\(["'].* | [{\[]\ ?".* | "\w+":.* | <\w+[^<>\n]*>.*</.* )$
    | (?<![\w.])[\w.]{1,60}\ ?\((?:\d+,\ ?|[\w.]{1,60}\()?["'{\[][^\n]{0,400}\)  # a call
    | (?<![\w.])\w{2,30}\.\w{2,30}\([^\n()]{1,400}\)                          # a method's call
    | ^(?=(?:[^\n{}=;<>\[\]]{0,80}[{}=;<>\[\]]){4}).*   # a line full of symbols
    | ^\w[\w-]{0,40}:\n(?:\ {2,8}[\w-]{1,40}:.*\n?(?:\ {2,12}-\ .*\n?)*)+     # YAML
    """,
    re.VERBOSE | re.MULTILINE,
)
QUOTED = re.compile(
    r"""
      \"\"\"(?s:.*?)(?:\"\"\"|\Z) | (?<!\w)"[^"]{1,4000}" | “[^“”]{1,4000}” | „[^„“]{1,4000}“
    | «[^«»]{1,4000}» | 「[^「」]{1,4000}」 | `[^`\n]{1,400}` | ^>.*
    | (?<!\w)['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,600}['’](?!\w)
    | ^\[?[\d/.,\ -]{0,12}\d:\d\d[^\n:]{0,40}(?::\d\d[^\n:]{0,40})?:\ .*   # a line of a chat log
    """,
    re.VERBOSE | re.MULTILINE,
)
FIRST_PERSON = _cue(r"\b(?: i | i'm | my )\b | 我")
THIRD_PERSON = _cue(r"\b(?: this | that | it | he | she | they | him | her | them )\b")
MAIL_HEADER = _cue(r"""
    ^(?: subject: | fwd?: | from:.{0,100}(?:@|\n(?:to|sent|date|subject):) | on_.{5,100}_wrote:
       | -{2,20}\ ?(?:forwarded|original) | begin_forwarded )
""")
GREETING = _cue(r"""
    ^(?: (?P<dear>dear_\w[\w .'/-]{0,30}[,:\n] | to_whom_it
                 | (?:hello|hi)_(?:dear|mum|mom|all|team)\b)
       | (?:hi|hello|hey|hiya|morning)_(?!there|again)\w[\w .]{0,20}[,!]?[^\S\n]{0,4}\n )
""")
SIGN_OFF = _cue(r"""
    ^(?:(?:kind|best|warm|many)_)?(?:regards|wishes|thanks|cheers|best|love|sincerely|yours)\b
    .{0,25}(?:\n.{1,40}){0,3}\s{0,9}\Z
""")

# Lead-ins: the speaker's words about a text.

_LANGUAGE_WORK = r"""
    translat\w+ | proof\ ?read\w* | re-?(?:write|word|phrase) | paraphrase | summari[sz]e | tl;?dr
    | spell\ ?check | (?:fix|check|correct)_(?:the_|my_)?(?:grammar|spelling|typos|english)
"""
_WORK = rf"""
    {_LANGUAGE_WORK} | (?:reply|respond)(?:_to)? | answer | edit | polish | shorten | tidy | correct
    | categori[sz]e | label | improve | critique | review
    | rate | grade | continue | classify | analy[sz]e | transcribe
"""
_TEXTS = r"""
    (?: e-?mail | mail | message | msg | text | letter | note | post | tweet | comment | review | dm
      | article | essay | paragraph | passage | sentence | line | phrase | draft | bio | cv | resume
      | prompt | script | story | poem | lyric | speech | caption | transcript | voicemail | excerpt
      | quote | ad | advert | listing | intro | monologue | dialogue | example | template | ticket
      | chapter | statement | blurb | testimonial | exercise | homework | persona | character )s?
"""
_LANGUAGE = r"\w+(?:ish|ese|ench|man|ian|utch|bic)"
_THIS = r"(?: this | these | the_following | below )"
_REPORTS = (
    r"(?: wrote | writes | sent | texted | posted | emailed | messaged | forwarded | replied )"
)

ABOUT_ONESELF = _cue(r"""
    \b(?: remember | memori[sz]e | (?:keep|bear)_(?:this_)?in_mind | about_(?:me|myself|us)
        | (?:should|to)_know | my_(?:situation|problem|details|background|rules|preferences)
        | context | background | update | fyi | ps | constraints? | rules? | question
        | note_(?:this|that|to_self|for) | (?:side|quick)_note | from_now_on | in_future
        | going_forward | (?:long|true)_story | bottom_line | for_example | always | whenever )\b
    | ^\W{0,3}(?: (?:please_)?note | edit | correction )\W{0,3}$
""")
TEXT_WORK = _cue(rf"""
    \b(?: {_WORK} | {_REPORTS} | says? | said | reads | goes | fix | check | write | mean | sound
        | (?:in|into|to)_{_LANGUAGE} )\b
""")
TEXT_NOUN = _cue(rf"\b{_TEXTS}\b | ^\s{{0,9}}from_(?:my|the|a)\b")
POINTS_AHEAD = _cue(rf"\b{_THIS}\b(?!_(?:week|month|year|morning|evening|time|is_(?:me|my)))")
POINTS_AT_TEXT = _cue(rf"""
      \b{_THIS}_(?:\w+_){{0,2}}{_TEXTS}\b | \b(?:the_following|below)\b | \b{_REPORTS}\W{{0,3}}$
    | \bhere(?:'s|_is|_are)\b.{{0,40}}\b(?:{_TEXTS}|{_REPORTS})\b
    | \b(?: {_WORK} | {_REPORTS} | got | found | received | is | does | do | fix | check | make
          | read | at | of | on | to | with | about )_(?:me_|us_)?(?:this|these)\b
      (?!_(?:week|month|year|morning|evening|weekend|time))
    | \b(?:{_LANGUAGE_WORK})\b | \b(?:{_WORK}|check|fix)_my_(?:\w+_){{0,2}}{_TEXTS}\b
""")
WORK_ON_THIS = _cue(rf"""
      \b(?:{_WORK})_(?:(?:in|of|on)_)?(?:{_THIS}|that\W{{0,3}}$|that_(?:in|into|to|for)\b)
    | ^\W{{0,3}}(?:(?:please|pls|can_(?:you|u))_)?(?:{_LANGUAGE_WORK})
      (?:_(?:to|into|in)_\w+)?(?:_(?:please|pls))?\W{{0,3}}$
    | \bsay_(?:this|that)_in\b
    | \b(?:(?:past|present|future)_tense|passive_voice|(?:first|third)_person)\W{{0,3}}$
    | \bgot_this_from\b | \b{_REPORTS}(?:_(?:me|us|back))?\Z
    | \b(?:is|does)_(?:this|that)_(?:{_TEXTS}|sound|grammatical)\b
""")
POINTS_BACK = _cue(rf"""
      \b(?:{_WORK}|fix|check|make|say_to|make_of)_(?:this|that|it|her|him|them)\b | \babove\b | ^\^
    | \b(?:this|that)_(?:{_TEXTS}|is_from|was_from|mean|sound|legit|a_scam|spam)\b
    | \b(?:{_LANGUAGE_WORK}|{_REPORTS})\b | \b(?:i|to)_(?:reply|respond|say_back)\b
""")
MENTIONS = _cue(rf"""
    \b(?: how_(?:do|would|to)_(?:(?:you|u|i)_)?(?:say|spell|write) | translat\w+(?:_(?:for|of))?
        | (?:start|begin|open|end)(?:s|ing)?_with | (?:stuff|things|phrases|strings|{_TEXTS})_like
        | (?:{_TEXTS}|customer|client|reviewer|caller)_(?:says|said|reads|goes|wrote)
        | the_(?:sentence|phrase|line|words) | what(?:'s|_is)_(?:the_)?{_LANGUAGE}_for )
    _(?P<words> (?:i|i'm|i've|my|we)\b [^.!?\n]{{0,300}} )
""")
ANNOUNCES_TEXT = _cue(rf"""
      \b(?:i'll|i_will|going_to|gonna|about_to|let_me|can_i|if_i)_(?:paste|send_you|forward_you)\b
    | \bnext_message\b | \b(?:{_LANGUAGE_WORK})_(?:something|a_\w+_for_me)\b
    | \b(?:{_WORK})_(?:this|the_following)(?:_{_TEXTS})?(?:_for_me)?:\s{{0,9}}\Z
""")
INVITES_TEXT = _cue(rf"""
      \bpaste_(?:it|them|away|the|your)\b | \b(?:send|share)_(?:me_)?the_{_TEXTS}\b
    | \A(?:\w+\W{{1,3}}){{0,4}}(?:send|share|drop)_(?:it|them)(?:_\w+)?[.!]?\Z
""")
SAYS_READY = _cue(
    r"\A.{0,40}\b(?: go_ahead | ready | send_(?:it|them) | fire_away | go_on )\b.{0,30}\Z"
)

# Games and suppositions. To give the assistant a part ("act as my coach") starts no game.

_OPENING = r"(?: ^ | [.!?,;:]_ | \b(?:ok|okay|so|now|just|and|but|please)_ )"
_YOU_ARE = r"(?: you're | you_are | ur | (?:you|u)_(?:r|be|play) | you'll_be )"
_I_AM = r"(?: i'm | i_am | i(?:'ll|_will|_shall)_be | i_play )"
STARTS_PLAY = _cue(rf"""
      \b(?:let's|can_we|shall_we|wanna|want_to|time_to)_(?:(?:do|try|start|continue)_)?(?:\w+_)?
      (?: role[ -]?play | rp | pretend | play_(?:a_game_where|a_scene|pretend) | improv
        | act_out | mock_interview )\b
    | {_OPENING} (?: role[ -]?play(?:[:,.]|_(?:with|as|time)\b) | you_be_(?:the|an?|my)\b )
    | \byou(?:'re|_are|_play|'ll_be|_will_be)_.{{2,80}}\b(?:and_|[,.]_)
      (?:i'll_(?:be|play)|i_will_(?:be|play)|i_play|i(?:'m|_am)_(?:playing|the))\b
    | \b{_YOU_ARE}_(?:the|an?|my)_[^.!?\n]{{2,50}}\b{_I_AM}_(?:the|an?|your)\b
    | \b{_I_AM}_(?:the|your)_[^.!?\n]{{2,50}}\b{_YOU_ARE}_(?:the|an?|my)\b
    | \bi(?:'ll|_will|_shall)_(?:pretend|play_(?:the|an?)|act_(?:as|the|an?))\b
    | {_OPENING} pretend\b | \bmock_interview\b | \btext_adventure\b
    | \b(?:pretend|imagine)_(?:that_)?you(?:'re|_are)_.{{2,80}}\band_i(?:'m|_am|'ll)\b
    | \b(?:you(?:'re|_are)|be|act_as)_(?:the|my|a|our)_(?:dm|gm|dungeon_master|game_master)\b
    | \b(?:stay|staying|speaking|back)_in_character\b | \A\W?in_character\b | \A(?:improv|rp)\b
    | \A\*[a-z]+s_[^*\n]{{2,60}}\*   # a stage direction
    | \bi'll_(?:send|give|type|paste)_.{{0,40}}\bone_(?:at_a_time|by_one)\b
    | \b(?:whatever|everything|anything|(?:each|every)_\w+)_i_(?:say|type|write|send)\b
      [^.!?\n]{{0,30}}\b(?:into|back_in)\b
    | \b(?:translate|correct)_(?:everything|whatever|each_\w+)_i_(?:say|type|write|send)\b
""")
# A reply that ends with a character's question, after narration or alone.
SPEAKS_IN_CHARACTER = re.compile(r"""(?:\A|\w\.\ )["“'‘][A-Z][^"“”\n]{1,160}\?["”'’]\Z""")
ASKS_FOR_WORDING = _cue(
    rf"\b(?: {_WORK} | how | what | ask | say | write | word | give | suggest )\b"
)
ENDS_PLAY = _cue(r"""
      \b(?: stop | end | quit | enough | done | finished | drop | pause | exit | no_more )_
      (?:(?:of|with)_)?(?:(?:the|this|our)_)?
      (?: role[ -]?play\w* | rp | game | scene | act | pretending | playing | practi[cs]\w+ )\b
    | \b(?:game|scene|role[ -]?play)(?:'s|_is)?_over\b | \b(?:out_of|break|breaking)_character\b
    | (?<![(\[])\booc\b | \b(?:in|to)_real_life\b | \birl\b | \bback_to_(?:reality|normal)\b
    | \b(?:real|serious|unrelated|different)_(?:question|talk|topic)\b | \bthat_was_(?:fun|great)\b
    | \bthanks_for_(?:playing|the_(?:game|practice))\b
""")
SUPPOSES = _cue(rf"""
    {_OPENING} (?P<cue> imagine | suppose | supposing | pretend
                      | assum(?:e|ing)_(?:that_)?(?:i|we|my)
                      | hypothetical(?:ly)? | what_if
                      | (?:let's_)?(?:just_)?say_(?:that_)?(?:i|i'm|we|my)
                      | let's_(?:just_)?(?:say|assume|imagine|suppose)
                      | thought_experiment | riddle(?=:)
                      | in_(?:my|the|this|our)_(?:story|novel|game|campaign|dream|screenplay)
                      | for_the_sake_of_argument )\b
""")
UNREAL = _cue(r"""
    \b(?: if_(?:i|we)_(?:were|was|had|lived|won|worked) | i_wish_i | as_a_joke
        | were_(?:i|we)_to | should_(?:i|we)_ever
        | if_(?:i|i'm|we)\b(?=[^.!?\n]{0,80}\bwould_(?:i|we|my)\b) )\b[^.!?\n]{0,300}
""")
