"""Closed classes of English words: the ones that give a clause its shape."""


def listed(entries: str) -> frozenset[str]:
    """A class of words, where "_" joins the words of one entry."""
    return frozenset(entry.replace("_", " ") for entry in entries.split())


SPEAKERS = listed("i we")
ARTICLES = listed("a an the")
POSSESSIVES = listed("my our")
PREPOSITIONS = listed("""
    about above across after against around as at because before behind below beside between by
    despite during except for from in inside into near on onto outside over since than through to
    towards under until upon via with within without
""")
PARTICLES = listed("up down out off back away")
MODALS = listed("will would shall should may might must could ought")
AUXILIARIES = MODALS | listed("am is are was were be been do does did have has had can")
QUESTION_WORDS = listed("what when where which who why how any")
COORDINATORS = listed("and but so yet")
# These add a remark to a clause and leave its truth alone.
ASIDES = listed("because since although though which")

# What these point at is outside the clause.
POINTERS = listed("""
    it its this that these those he him his she her hers they them their theirs you your yours ya
    u there here such ones something anything everything someone anyone everyone what who how why
    where
""")
INDEFINITES = listed("""
    a an another some any one no many several few most both either neither other nothing nobody
""")

CONDITIONS = listed("if unless whether provided assuming hypothetically kidding joking jk")
HEDGES = listed("""
    maybe perhaps probably possibly apparently supposedly allegedly hopefully ideally according
    suppose imagine pretend assume wish hope guess think thinks thought believe believes say says
    said told tells claim claims claimed wrote heard dreamt dreamed rumour rumor example e.g.
    translate rewrite proofread roleplay when whenever while
""")
# A sentence that opens with one of these makes the rest of the text a fiction or a sample.
STAGING = listed("""
    pretend imagine suppose roleplay translate rewrite proofread summarise summarize paraphrase
    rephrase reword
""")
# So does one that points ahead at one of these: "Fix this text", "Bob wrote:".
SAMPLES = listed("""
    text email mail message letter paragraph sentence passage essay draft post review comment
    article transcript story quote bio
""")
REPORTING = listed("say says said write writes wrote sent replied posted")
# A short sentence with one of these takes back the one before it.
RETRACTIONS = listed("kidding joking jk not_really i_wish as_if")
# In a later clause, these say that a change did not last.
UNDOING = listed("back again returned rejoined resumed relapsed reverted")

# Dropped wherever they stand.
EMPHASIS = listed("""
    actually really still currently just definitely totally absolutely honestly basically indeed
    truly finally officially already please btw fyi lol haha tbh unfortunately sadly
""")
# Dropped at either edge of a clause.
FILLERS = listed("""
    oh ah well ok okay yes yeah yep yup hey hi hello wow thanks thank_you anyway anyways um hmm
    by_the_way just_so_you_know for_the_record as_i_said as_you_know in_fact to_be_clear of_course
    remember_that note_that keep_in_mind_that nice_to_meet_you
""")
# Dropped at the start of a clause.
OPENERS = COORDINATORS | listed("plus")
# Dropped at the start of a clause, before a comma or colon.
LABELS = listed("""
    no nope sorry wait sure right remember note reminder update quick_update correction news
    good_news big_news heads_up
""")

ADVERBS = listed("no longer now also always often sometimes seldom even ever then almost soon")
NEGATIONS = listed("not never")
NOVELTY = listed("""
    now right_now nowadays these_days anymore any_more any_longer from_now_on going_forward instead
    again as_of_today at_the_moment at_present
""")
ADDITIONS = listed("also too as_well")

CONTRACTIONS = {
    "n't": "not", "nt": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will",
    "'d": "would",
}  # fmt: skip
CLIPPED = {"ca": "can", "wo": "will", "m": "am", "ve": "have"}
SPELLINGS = {
    "favorite": "favourite", "fav": "favourite", "fave": "favourite", "color": "colour",
    "mom": "mother", "mum": "mother", "dad": "father", "neighbor": "neighbour", "gray": "grey",
    "a.m.": "am", "p.m.": "pm", "&": "and",
}  # fmt: skip
_COUNTING = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty
"""
NUMERALS = {word: str(number) for number, word in enumerate(_COUNTING.split())}
ORDINALS = {
    "first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th",
    "sixth": "6th", "seventh": "7th", "eighth": "8th", "ninth": "9th", "tenth": "10th",
}  # fmt: skip
