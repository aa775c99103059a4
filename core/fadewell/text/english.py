"""English word lists for keyword search."""

_STOP_WORDS = """
a about above after again against all also am an and any are aren't as at be because been before
being below between both but by can can't cannot could couldn't did didn't do does doesn't doing
don't done down during each either else ever for from had hadn't has hasn't have haven't having he
he'd he'll her here hers herself him himself his how i i'd i'll i'm i've if in into is isn't it
it'll its itself just let me might more most much must my myself no nor not of off on once only or
other our ours ourselves out over own please same shall she she'd she'll should shouldn't so some
such than that the their theirs them themselves then there these they they'd they'll they're
they've this those through to too under until up us very was wasn't we we'd we'll we're we've were
weren't what when where whether which while who whom whose why will with won't would wouldn't you
you'd you'll you're you've your yours yourself yourselves
"""

# Each row is a base form, then the forms that no stemmer can lead back to it.
_IRREGULAR_FORMS = """
become became; begin began begun; break broke broken; bring brought; build built; buy bought;
catch caught; child children; choose chose chosen; come came; dig dug; draw drew drawn;
drink drank drunk; drive drove driven; eat ate eaten; fall fell fallen; feed fed; feel felt;
fight fought; find found; fly flew flown; foot feet; forget forgot forgotten; freeze froze frozen;
get got gotten; give gave given; go went gone goes; grow grew grown; hang hung; hear heard;
hide hid hidden; hold held; keep kept; knife knives; know knew known; lead led; learn learnt;
lend lent; lose lost; make made; man men; mean meant; meet met; mouse mice; pay paid;
person people; ride rode ridden; run ran; say said; see saw seen; seek sought; sell sold;
send sent; shoot shot; show shown; sing sang sung; sit sat; sleep slept; speak spoke spoken;
spend spent; stand stood; steal stole stolen; swim swam swum; take took taken; teach taught;
tell told; think thought; throw threw thrown; tooth teeth; understand understood;
wake woke woken; wear wore worn; wife wives; win won; woman women; write wrote written
"""

STOP_WORDS = frozenset(_STOP_WORDS.split())
IRREGULAR_FORMS = {
    form: base for base, *forms in map(str.split, _IRREGULAR_FORMS.split(";")) for form in forms
}
