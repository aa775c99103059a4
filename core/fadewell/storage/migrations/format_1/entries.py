"""Which statements of a turn had an entry in a format 1 store. Never change or extend these rules.

That format left no mark for a forgotten entry, so one that they name and the store lacks was
forgotten. Nothing else uses them.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Clause(NamedTuple):
    """The body of a stored statement."""

    text: str
    subject: str
    predicate: str
    object: str
    kind: str
    qualifiers: list[str]
    negated: bool
    aspect: str
    former: str


def _listed(entries: str) -> frozenset[str]:
    return frozenset(entry.replace("_", " ") for entry in entries.split())


_OWN_DETAILS = _listed("""
    name 1st_name last_name full_name surname nickname pronouns address home_address hometown
    job job_title employer timezone time_zone birthday
""")
_SENSITIVITIES = _listed("be_allergic_to be_intolerant_to")
_AILMENTS = _listed("allergy allergies intolerance diabetes asthma epilepsy")
_DEPARTURES = _listed("quit leave resign_from retire_from move_out_of move_away_from")
# "Never give up" and "always believe in yourself" encourage a person and instruct nobody.
_ENCOURAGING = _listed("""
    give_up give_in forget remember stop quit lose let believe underestimate doubt mind know stay
    love like enjoy feel hesitate fear dream look hope have get go think find seem want need try
    cherish appreciate strive settle wonder happen help
""")
_CONDITIONS = _listed("""
    vegan vegetarian pescatarian pescetarian omnivore diabetic coeliac celiac asthmatic epileptic
    teetotal kosher halal keto glutenfree dairyfree intolerant dyslexic colourblind colorblind deaf
""")
_FOODS = _listed("""
    meat pork beef lamb chicken fish seafood shellfish dairy milk cheese egg eggs gluten wheat sugar
    nuts peanuts soy alcohol caffeine
""")
_OCCUPATIONS = _listed("""
    accountant actor actress administrator admin analyst architect artist assistant attorney baker
    banker barber barista bartender builder carpenter cashier ceo cfo chef chemist cleaner clerk
    coach consultant contractor cook counsellor counselor cto dentist designer dev developer
    director doctor driver economist editor electrician engineer farmer firefighter founder
    freelancer hairdresser illustrator instructor intern journalist lawyer lead lecturer librarian
    manager marketer mechanic midwife musician nurse officer paramedic pharmacist photographer
    physician physicist physiotherapist pilot plumber professor programmer receptionist recruiter
    researcher salesperson scientist secretary soldier student surgeon teacher technician tester
    therapist translator tutor vet veterinarian waiter waitress worker writer
""")
_SIDELINES = _listed("""
    volunteer moderator member guest mentor trustee adviser advisor 2nd second another extra side
    parttime weekend evening summer
""")
_DWELLINGS = _listed("""
    house flat apartment condo studio cottage cabin dorm city town village suburb suburbs country
    countryside
""")
_NOT_PLACES = _listed("""
    accounting accounts design engineering finance hr it legal management marketing operations ops
    platform product qa research sales security support team
    android arch chromeos debian fedora freebsd ios ipad iphone linux mac macbook macos nixos pc
    pixel samsung thinkpad ubuntu unix windows wsl playstation xbox
    c c# c++ clojure dart elixir go golang haskell java javascript kotlin php python r ruby rust
    scala swift typescript zig angular astro django fastapi flask flutter jax laravel next.js node
    node.js pytorch rails react svelte tailwind tensorflow vite vue webpack graphql grpc
    bigquery cassandra clickhouse duckdb dynamodb elasticsearch firebase kafka mariadb mongo mongodb
    mysql oracle postgres postgresql redis snowflake sqlite supabase
    ansible aws azure cloud cloudflare digitalocean docker gcp heroku hetzner jenkins k8s kubernetes
    netlify nginx podman terraform vercel bitbucket git github gitlab npm pnpm poetry uv yarn
    bash cursor emacs helix intellij jetbrains neovim pycharm sublime tmux vim vs vscode xcode zed
    zsh brave chrome edge firefox safari
    airtable asana confluence dropbox evernote excel fastmail figma gmail jira linear notion
    obsidian outlook proton salesforce shopify slack teams trello wordpress zoom
    bluesky discord facebook instagram mastodon netflix reddit signal spotify substack telegram
    tiktok twitch twitter whatsapp youtube chatgpt claude gemini
    amazon apple google meta microsoft
""")
_TIMES = _listed("""
    today tonight yesterday tomorrow monday tuesday wednesday thursday friday saturday sunday
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec ms s sec second min minute h hr hour day week
    month year morning afternoon evening night weekend weekday spring summer autumn fall winter time
    quarter
""")
_RELATIVE = re.compile(
    r"\b(?:today|tonight|yesterday|tomorrow|ago|recently|(?:last|this|next) \w+)\b"
)
_LONGEST = 240


def entry_texts(statements: Iterable[Clause]) -> list[str]:
    return list(dict.fromkeys(each.text for each in statements if _is_standing(each)))[:8]


def _is_standing(statement: Clause) -> bool:
    if not statement.predicate or statement.aspect == "past" or len(statement.text) > _LONGEST:
        return False
    if statement.subject == "assistant":
        return _is_order(statement)
    if statement.aspect != "change" and any(map(_RELATIVE.search, statement.qualifiers)):
        return False
    if statement.subject == "we" or statement.subject.endswith(" and i"):
        return statement.predicate == "live in" and _is_home_or_work(statement)
    if statement.subject.startswith("my "):
        return _is_own_detail(statement)
    return statement.subject in ("I", "we") and (
        _is_name(statement) or _is_home_or_work(statement) or _is_health(statement)
    )


def _is_order(statement: Clause) -> bool:
    verbs = {statement.predicate.partition(" ")[0], " ".join(statement.predicate.split()[:2])}
    addressed = {"yourself", "heart", "dreams"} & {*statement.object.split()}
    return verbs.isdisjoint(_ENCOURAGING) and not addressed


def _is_name(statement: Clause) -> bool:
    last = statement.text.split()[-1]
    introduces = statement.kind == "name" and last.istitle() and not statement.qualifiers
    return statement.predicate == "be called" or (statement.predicate == "be" and introduces)


def _is_own_detail(statement: Clause) -> bool:
    detail = statement.subject.removeprefix("my ")
    if detail == "job":
        return statement.predicate == "be" and _is_occupation(statement.object)
    told = statement.predicate in {"be", "change to"} and statement.kind != "indefinite"
    return detail in _OWN_DETAILS and told and (detail == "name" or statement.kind != "quality")


def _is_home_or_work(statement: Clause) -> bool:
    predicate, kind = statement.predicate, statement.kind
    if predicate in _DEPARTURES:
        left_job = statement.object == "my job"
        return statement.aspect == "change" and (kind == "name" or left_job)
    if predicate == "be":
        return _is_occupation(statement.object) and kind == "indefinite"
    if predicate == "work from":
        return statement.object == "home"
    if predicate in {"be from", "work in", "live at"}:
        return kind == "name" or (predicate != "be from" and kind == "plain")
    if predicate in {"live in", "work at", "work as"}:
        return statement.negated or _names_a_value(statement)
    return False


def _is_occupation(value: str) -> bool:
    head = value.rpartition(" ")[2]
    return head in _OCCUPATIONS or head.endswith("ologist")


def _names_a_value(statement: Clause) -> bool:
    """Whether "live in", "work at" or "work as" is followed by a home, an employer or a trade."""
    value, kind, words = statement.object, statement.kind, statement.object.split()
    if not words or (kind != "name" and {words[-1], words[-1].removesuffix("s")} & _TIMES):
        return False
    if statement.predicate == "work at":
        return value != "home"
    if statement.predicate == "work as":
        is_trade = _is_occupation(value) and kind == "indefinite"
        return is_trade or (_SIDELINES.isdisjoint(words) and kind != "quality")
    is_bare = kind in ("plain", "quality") and " of " not in value
    is_named = kind == "name" or (is_bare and statement.text.islower())
    return (is_named and _NOT_PLACES.isdisjoint(words)) or words[-1] in _DWELLINGS


def _is_health(statement: Clause) -> bool:
    predicate, words = statement.predicate, set(statement.object.split())
    if predicate in _SENSITIVITIES:
        return True
    if (
        predicate in {"be", "keep", "eat"}
        and statement.object.split()[-1:]
        and (statement.object.split()[-1] in _CONDITIONS)
    ):
        return True
    if predicate == "have":
        return not words.isdisjoint(_AILMENTS | {"coeliac", "celiac"})
    if predicate in {"be on", "follow"}:
        return "diet" in words and len(words) > 1
    if predicate in {"eat", "drink", "can eat", "can drink", "can have", "avoid", "give up"}:
        restricts = statement.negated or predicate in {"avoid", "give up"}
        if statement.negated and predicate.endswith("eat") and statement.kind == "plain":
            return bool(words) and not statement.qualifiers
        return (restricts or statement.aspect != "state") and bool(words & _FOODS)
    return False
