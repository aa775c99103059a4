"""The numbers that tune recall, in the order that a message meets them.

Chances, similarities, matches and scores go from 0 to 1, and totals are in log odds. A value is
scaled from 0 to 1 between the ends of a `_RANGE`. A `_MIX` has the weights of a sum's parts.
"""

from fadewell.runtime.clock import DAY

# The plan: how sure the reader must be, or how far a message must want something.
SURE_INTENT = 0.55  # Needed to take it for a general question, which gets few memories.
SURE_TOPICLESS = 0.75  # Needed for an intent with no topic to search for, such as small talk.
MAY_ASK_WHAT_IS_LEFT = 0.15  # Enough for the open items to show.
MAY_SEEK_FACT = 0.3  # Enough for a doubtful best hit to show.
MAY_TALLY = 0.22  # Enough for each hit to show first as just its clause with a number.
SURE_KNOWLEDGE = 0.8  # Below this, a question may only sound general.
LIKELY = 0.5  # From here a message counts as small talk or as a task.
WANTS_REPLIES = 0.4
WANTS_WHOLE_REPLY = 0.3
WANTS_QUOTE_RANGE = (0.2, 0.6)

# The background: the rest of a long message, or the turns before a short one.
LONG_CHARS = 400
PASTED_CHARS = 1_200  # Nobody types more than this, so the rest was pasted.
TYPED_SHARE, PASTED_SHARE = 0.7, 0.25  # How much of the search goes by a long message's rest.
LEAST_RECENT_SHARE, MOST_SHARE = 0.2, 0.9
BRIEF_TERMS, BRIEF_SHARE = 2, 0.3  # A task of so few keywords adds this to the turns' share.
BACKGROUND_VECTOR = 0.6  # Its weight, which grows by as much again with its share, up to 1.

# Candidates
BM25_K1, BM25_B = 1.2, 0.4
FOREIGN_BASELINE = 0.8  # An English model gives unrelated Arabic or Russian this cosine.
TOLD_WITHIN = 7 * DAY  # People tell of an event up to about a week after it.
LEAST_FLOW = 0.15  # The least of a match that the graph passes on.
SECOND_STEP = 0.7  # What is left of a flow for the graph's second step.
NAMING_RANGE, NAMING_TERMS = (0.4, 0.65), 4  # The keywords with which a turn names some work,
WORK_TURNS = 24  # and how far in its thread they may go on about it.
MATCH_MIX = (0.6, 0.4)  # A passage's meaning, and the share of the keywords that it holds.

# The signals
CHUNK_SHARES = (0.2, 0.5)  # A chunk's part in `meaning`, if worse or better than its sentence.
KEYWORDS_MIX = (0.75, 0.25)  # The share of the keywords in one sentence, and their BM25.
FULL_BM25 = 1.5
THREAD_MIX = (0.7, 0.3)  # The best meaning close by, and the keywords that are held there.
SUBSTANCE_MIX = (0.4, 0.4, 0.1, 0.1)  # It has new words, states, tells a time, has a name.
DATE_MIX = (0.3, 0.35, 0.35)  # It was said in the period, in or soon after it, or about it.
SPELLED_DATE = 0.7  # The `date` of a note that holds the query's date words.
COMMON_DATE = 20  # With so many candidates in it, a period tells half as much.
LEADERS = 5  # `unlike` goes by so many of the best.
LATER_NAME = 0.75  # The `speaker` of anyone whom the query names after the first.
NAME_AS_ANSWER = 0.6  # The `answer_type` of a name, where a time has 1.
CLOSE_TURNS = 8  # How far `thread` looks. A long thread moves from topic to topic.
FRAGMENT_CHARS = 30  # So short a turn has no topic of its own.
SHORT_TURN_RANGE = (60, 160)  # In characters. In a chat, a longer turn stands by itself.
MOST_NEW_TERMS = 20  # With so many new words, a passage is wholly new.
CUE_RANGE = (0.1, 0.3)  # The tie to the query that the right kind of memory needs, to count.
ECHO_RANGE = (0.65, 0.85)  # The similarity at which a question only asks the same.
FULL_REPEATS, FULL_CROWD = 3, 8  # So many repeats, or better hits of its thread, cost the most.
ON_TOPIC = 0.75  # Of the best thread's match: the threads among which `latest` counts.
CLEAR_REPLY_RANGE = (0.35, 0.45)  # The match at which a reply counts though none was asked for,
FAR_BEHIND_RANGE = (0.55, 0.7)  # if the best other match is no more than this share of it.

# The ranking. `python -m benchmarks.tune` fits this table. A column counts as far as the message
# wants it: a fact, a tally, a task, a quote or shared work.
WEIGHTS = {
    "meaning": (3.3, 3.0, 4.7, 3.5, 1.6),
    "keywords": (3.7, 3.4, 2.9, 3.5, 1.2),
    "nearby": (2.9, 1.8, 3.4, 2.4, 1.8),
    "reply": (2.0, 0.9, 1.4, 1.5, 1.2),
    "date": (6.4, 7.0, 9.7, 6.5, 5.6),
    "thread": (5.3, 4.3, 5.8, 5.2, 6.4),
    "speaker": (2.3, 2.5, 1.5, 1.5, 1.9),
    "substance": (2.5, 3.1, 4.4, 3.0, 2.6),
    "answer_type": (2.1, 2.5, 3.7, 2.9, 2.5),
    "latest": (0.9, 0.2, 0.8, 1.3, 0.0),
    "assistant": (0.0, 0.0, 0.0, 1.5, 3.6),
    "personal": (2.3, 2.3, 8.0, 0.0, 0.0),
    "telling": (0.0, 0.0, 3.9, 0.3, 0.0),
    "amount": (2.5, 5.6, 2.8, 2.0, 1.8),
    "same_work": (0.0, 0.7, 2.0, 0.2, 0.9),
    "small_talk": (2.4, 1.9, 2.2, 1.6, 0.8),
    "asking": (1.4, 0.5, 2.2, 0.9, 0.0),
    "echo": (8.1, 8.6, 13.1, 8.5, 7.6),
    "graph": (2.3, 1.9, 3.7, 2.1, 1.6),
    "user": (1.7, 2.3, 0.6, 2.3, 2.1),
    "note": (2.6, 2.9, 2.2, 3.1, 4.2),
    "unlike": (1.7, 3.6, 1.5, 1.2, 0.0),
    "repeat": (14.7, 15.6, 23.9, 15.5, 13.7),
    "crowding": (0.3, 1.8, 0.8, 0.0, 0.0),
}
STRENGTH_WEIGHT = 0.2  # Enough to decide among near-equal hits, and no more.
RERANKER_WEIGHT = 0.2  # For each unit of the cross-encoder's log odds.
HALFWAY, SPREAD = 6.8, 2.1  # The total that scores 0.5, and how slowly scores rise around it.

# Which hits count
RELEVANT_SCORE = 0.33  # A context shows a hit from here.
DIRECT_SCORE, DIRECT_MATCH = 0.5, 0.25  # With both, recalling a hit reinforces it.
DOUBTFUL_MATCH = 0.18  # Enough for the best hit, if the message needs an answer.
OUTCLASSED = 8.0  # So far behind the best total, a hit needs a direct match.
ANSWERING_MATCH = 0.6  # What a hit needs for a general question, unless it has all its keywords.
MOST_ASKING, MOST_ASKING_IN_DOUBT = 0.5, 0.9  # How much of such a hit may be questions.
UNASKED_REPLIES, UNASKED_REPLY_MATCH = 3, 0.35  # How many such replies show, and from what match.
SMALL_TALK_CHARS = 40
CHAT_MATCH = 0.45  # What small talk or a general question needs, if it told nothing.
OLD_REQUEST_MATCH = 0.3  # What an earlier request that told nothing needs, to show for a task.
ABOUT_IT_MATCH = 0.6  # From here any message is about a hit, so that its ended words show too.
NEAR_EQUAL = 1.5  # Totals this close are a tie.
ORDERED_BY_AGE, ALIKE_FACTS = 10, 0.7  # Among so many hits, the newer wins a tie of such a cosine.
SAME_PROBLEM_MATCH, OF_BEST_MATCH = 0.4, 0.8  # With both, a problem brings what was tried for it,
SAME_ERROR_MATCH = 0.5  # and from here that leads all hits.
ERROR_TERMS = 3  # So many of its words do for the first, since people quote an error in part.

# The profile. An entry's worth is its similarity to the message, less `NEED_WEIGHT` for each
# tenfold drop in the chance that the message needs its topic.
NEED_WEIGHT, NO_NEED = 0.1, 0.001
LEAST_NEED = 0.02  # Under this, an entry is weighed only if it is new, or its source was found.
WORTH_OF_ESSENTIAL, WORTH_WHEN_FRESH, WORTH_WHEN_FADED = -0.18, -0.13, -0.11  # What it needs.
STEP_OF_ESSENTIAL, STEP_OF_OTHER = 0.02, 0.035  # What it loses for each before it on its topic.
LEADING_ESSENTIALS, LEADING_OTHERS = 8, 4  # On a topic that is surely needed, before the hits.
NEEDED_IF_SERIOUS = 0.05  # From this chance of a need, a serious entry shows first.
NEED_OF_OWN_ESSENTIAL = 0.1  # The reader cannot tell which requests need a product's own topic.
OWN_NEED_POWER = 3  # All talk of a product is a little like each of its topics.
PLAINLY_NEAR = 0.5  # The similarity that an entry needs for small talk or a general question.
FADED_RETENTION = 0.5
NEWEST_LEAD = 0.05
WISHES_FIRST = 8  # So many instructions come before all but the serious entries.
ENTRIES_OF_OTHERS = 3  # How many on health and diet show for the other people that a message names.
CONVENTIONS_DUE = 16  # So many show for work on a project, however unlike it they are.
NEED_OF_WORK, NEED_OF_LIFE = 0.02, 0.5  # Such work needs tools or a job, and nothing else as much.

# The budget
ROOMY_BUDGET = 250  # Under this, hits come first whatever the plan says.
PROFILE_BEFORE_HITS = 0.5  # How much of the profile's share is then spent before them.
DIGEST_WORTH, DIGEST_ACTIVATION = 100.0, 0.5  # A digest's turns stand ahead of any hit.
SENTENCE_DISCOUNT = 6.0  # How much less a whole sentence is worth than its amount, in a tally.
SUMMARY_DISCOUNT, FULL_DISCOUNT = 2.5, 4.0  # How much less these are worth than a first sentence,
WANTED_WHOLE_DISCOUNT = 0.4  # and what is left of that for a memory that is wanted whole.
TELLING_MERIT = 0.25  # Of a sentence in which the speaker tells of themselves. Twice, for a task.
AMOUNT_MERIT = 0.2  # Of one with a number, for a tally.
LENGTH_MERIT, KEYWORD_MERIT = 0.3, 0.7  # Of its chunk's merit, for a sentence with no vector.
RUNNER_UP = 0.5  # Of the best sentence's merit: what another needs to join the excerpt.
REINFORCED_HITS = 5  # A context reinforces no more than its first few hits.
