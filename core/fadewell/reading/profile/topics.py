"""What a profile entry can be about. The examples are in `classify/examples/profile.txt`."""

INSTRUCTION = "instruction"
SAFETY = ("health", "diet")

# These never fade, and open every context in this order.
ESSENTIAL = (
    *SAFETY,
    INSTRUCTION,
    *("identity", "home", "work", "household", "partner", "pet"),
    "means",  # What the user has to do without: a car, an oven, money.
)
# These fade, and come back when a query is near.
FADING = ("vehicle", "belonging", "taste", "pastime", "plan")
TOPICS = (*ESSENTIAL, *FADING)

# A user has one job or one car, mostly, so any news on such a topic bears on all said before.
NARROW = frozenset({"diet", "identity", "home", "work", "partner", "pet", "means", "vehicle"})
