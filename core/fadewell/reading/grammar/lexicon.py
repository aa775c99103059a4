"""Classes of verbs and nouns by what they mean for a fact that changes."""

from fadewell.reading.grammar.grammar import listed

# Verbs.

SYNONYMS = {
    "reside": "live",
    "enjoy": "like",
    "adore": "love",
    "detest": "hate",
    "loathe": "hate",
    "be named": "be called",
    "be located": "be",
    "be situated": "be",
    "be kept": "be",
    "be held": "be",
}
LIKING = listed("like love")
DISLIKING = listed("hate dislike")
# In the progressive these still tell a lasting state: "I'm living in Hanoi".
LASTING = listed("live work use run learn study take rent teach report listen train date")
# Their objects add up, so a list of objects is as many statements.
COLLECTING = LIKING | DISLIKING | listed("have own use speak know play eat drink support need be")
# One at a time is usual but not certain, so it takes a word like "now" to replace the object.
HABITS = listed("""
    use drive ride prefer run_on run_in work_on work_in work_from study study_at teach teach_at
    bank_with deploy_to deploy_on store_in live_with sit_in sit_on sit_at
""")
# A thing has one person in these roles, so here the subject is the value that changes.
HEADING = listed("lead head chair manage")
DISMISSING = listed("fire sack dismiss lay_off")
SINGLE_VALUED = listed("""
    report_to belong_to point_to point_at default_to work_as be_called be_married_to be_engaged_to
    be_written_in be_hosted_in be_hosted_on be_hosted_at be_assigned_to be_owned_by be_led_by
    be_managed_by be_headquartered_in be_parked_in be_parked_on be_parked_at answer_in reply_in
    respond_in date
""")
# A number as their object is a measure, and not the name of one thing among several.
MEASURING = listed("be cost weigh earn pay charge take last measure equal total hold seat make")
# A numbered thing as their object ("port 80", "Python 3.12") takes the place of another.
PLACING = listed("be live sit run listen work use park stay meet")
CHANGING = listed("""
    change switch move relocate migrate upgrade downgrade update reschedule postpone push shift
    increase decrease raise lower reduce cut drop rise fall grow bump extend shorten rename
    reassign transfer set reset delay go_up go_down bring
""")
# "It changed to 5" says nothing of these, which tell a thing's far end.
FINISHING = listed("end close finish arrive land return")
# An event has one time, while a person can work, eat or be free at many.
HAPPENING = FINISHING | listed("be start begin open leave depart expire renew happen run meet")
STOPPING = listed("stop quit cease give_up")
STARTING = listed("start begin resume")
_PRACTISING = listed("play do use eat drink take smoke study learn practise practice")
# What a past event puts an end to, given the same object.
ENDINGS = {
    "give up": _PRACTISING,
    "stop": _PRACTISING,
    "quit": _PRACTISING | {"work at"},
    "leave": listed("work_at"),
    "resign from": listed("work_at"),
    "retire from": listed("work_at"),
    "sell": listed("have own drive ride"),
    "cancel": listed("have use subscribe_to pay_for"),
    "drop": listed("use support study"),
    "uninstall": listed("use have"),
    "move out of": listed("live_in"),
    "move away from": listed("live_in"),
    "graduate from": listed("study_at attend go_to"),
    "break up with": listed("date"),
    "divorce": listed("be_married_to"),
}
# Without an object these are turns of speech: "I know", "I can't wait".
CONVERSING = listed(
    "know see agree mean understand wait mind care bet promise swear do be have try"
)
WISHING = listed("want plan intend aim try hope wish consider expect gonna wanna")
# Taken for verbs even where the tagger saw a noun, and as a sign that the text is English.
COMMON_VERBS = (
    MEASURING
    | PLACING
    | COLLECTING
    | FINISHING
    | listed("leave start begin open expire report depart prefer drive teach manage lead renew")
)

# Nouns.

RELATIVES = listed("""
    sister brother son daughter child kid baby aunt uncle niece nephew grandson granddaughter
    grandmother grandfather grandma grandpa dog cat pet
""")
# One has one of each of these at a time, and may have several of any other sort of person.
SOLE_PEOPLE = listed("""
    mother father parents wife husband partner girlfriend boyfriend family boss manager user
    spouse fiance fiancé fiancee fiancée stepmother stepfather landlord landlady
""")
PEOPLE = RELATIVES | SOLE_PEOPLE
ACQUAINTANCES = listed("""
    friend buddy pal mate colleague coworker teammate cousin neighbour student client customer guy
""")
# "My friend" or "the problem" is likely another one each time.
UNSPECIFIC = ACQUAINTANCES | listed("""
    hobby goal dream passion interest idea problem issue thing reason point trick way part rest
    one other favourite memory moment bug error
""")
DWELLINGS = listed("""
    house flat apartment condo studio cottage cabin dorm city town village suburb suburbs country
    countryside
""")
ROOMS = DWELLINGS | listed("""
    room kitchen bedroom bathroom hall hallway garage shed attic basement cellar garden office lobby
    building
""")
FURNITURE = listed("""
    drawer cupboard cabinet closet wardrobe shelf desk table counter box safe bag fridge freezer mat
    door bed sofa hook pot
""")
PLACES = ROOMS | FURNITURE
PLACES |= listed("""
    car folder directory repo repository bucket vault drive wiki library cafe park street lot
""")
FICTIONS = listed("game dream story novel film movie scenario theory")
NATIONALITIES = listed("""
    american arabic australian brazilian british canadian chinese czech danish dutch english finnish
    french german greek hebrew hindi hungarian indian indonesian irish italian japanese korean
    mandarin mexican norwegian polish portuguese romanian russian scottish spanish swedish swiss
    thai turkish ukrainian vietnamese welsh
""")
FAITHS = listed("atheist buddhist catholic christian hindu jewish muslim protestant sikh")
# Roles and jobs that are held beside one's work.
SIDELINES = listed("""
    volunteer moderator member guest mentor trustee adviser advisor 2nd second another extra side
    parttime weekend evening summer
""")
# One can "move to" these, and even "live in" them, without leaving home.
NOT_PLACES = listed("""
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
MOTIVES = listed("work job school university college studies love family good")
# Whatever these are said to be is their one value.
SETTINGS = listed("""
    name surname nickname username handle email address number password passcode pin host
    hostname url domain branch version region zone timezone title role employer status level mode
    theme editor shell format currency language port path venue location owner priority
""")
SELECTORS = listed("favourite default preferred primary main")
# These pick one out of several, as any superlative does.
SINGLING = SELECTORS | listed("only twin elder middle 1st 2nd 3rd")
APPRAISALS = listed("""
    ok so very too quite pretty good great bad nice fine awesome cool fun best long short old new
    big small cheap expensive slow fast hard easy wrong right safe strong weak popular rare
    famous
""")
OCCUPATIONS = listed("""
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
DIETS = listed("vegan vegetarian pescatarian pescetarian omnivore")
SEVERITIES = APPRAISALS | listed("severe serious mild slight minor deadly seasonal terrible")

# States, of which a thing is in one per row.

_STATES = """
    enabled disabled; on off; open closed; up down; online offline; active inactive; true false;
    public private; locked unlocked; passing failing; broken fixed working; full empty;
    available unavailable; paid unpaid; valid invalid expired; healthy unhealthy; running stopped;
    required optional mandatory; pending approved rejected; confirmed cancelled canceled;
    blocked unblocked; single engaged married divorced widowed; employed unemployed retired;
    red orange yellow green blue purple pink brown black white grey silver teal navy turquoise
    maroon beige gold blond blonde
"""
STATES = {state: row.split()[0] for row in _STATES.split(";") for state in row.split()}
STATES |= dict.fromkeys(DIETS, "diet")

# Qualities that rule each other out. Those of two rows add up: "short answers", "honest answers".
_SCALES = """
    short brief concise terse long detailed verbose lengthy; small little big large; dark light;
    hot warm cold cool iced; formal informal casual; sweet savoury savory dry; mild spicy;
    quiet loud lively; early late; cheap expensive; simple complex; old new modern; soft firm hard;
    indoor outdoor; remote online virtual inperson onsite; paper physical printed digital;
    window aisle middle; metric imperial; manual automatic; still sparkling; direct connecting
"""
SCALES = STATES | {word: row.split()[0] for row in _SCALES.split(";") for word in row.split()}
SCALES |= dict.fromkeys(NATIONALITIES, "nationality")

# Living in one of these does not rule out living in a town, nor in a region of another size.
_CONTINENTS = listed("africa america asia europe scandinavia")
COUNTRIES = listed("""
    afghanistan albania algeria angola argentina armenia
    australia austria azerbaijan bangladesh belarus belgium bolivia bosnia botswana brazil britain
    bulgaria cambodia cameroon canada chile china colombia congo costa_rica croatia cuba cyprus
    czechia czech_republic denmark ecuador egypt estonia ethiopia finland france georgia
    germany ghana greece guatemala holland honduras hungary iceland india indonesia iran iraq
    ireland israel italy jamaica japan jordan kazakhstan kenya korea south_korea kuwait laos latvia
    lebanon libya lithuania malaysia malta mexico moldova mongolia morocco mozambique myanmar
    namibia nepal netherlands new_zealand nicaragua nigeria norway oman pakistan panama paraguay
    peru philippines poland portugal qatar romania russia rwanda saudi_arabia senegal
    serbia slovakia slovenia somalia south_africa spain sri_lanka sudan sweden switzerland syria
    taiwan tanzania thailand tunisia turkey uae uganda uk ukraine united_kingdom united_states
    uruguay us usa uzbekistan venezuela vietnam yemen zambia zimbabwe
""")
_PROVINCES = listed("""
    alabama alaska arizona arkansas california colorado connecticut delaware florida hawaii idaho
    illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota
    mississippi missouri montana nebraska nevada new_hampshire new_jersey new_mexico north_carolina
    north_dakota ohio oklahoma oregon pennsylvania rhode_island south_carolina south_dakota
    tennessee texas utah vermont virginia west_virginia wisconsin wyoming alberta ontario quebec
    england scotland wales
""")
REGIONS = {
    name: size for size, names in enumerate((_PROVINCES, COUNTRIES, _CONTINENTS)) for name in names
}
