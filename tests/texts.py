"""Texts that several tests share."""

BOILER = (
    "The boiler in the Alder Road flat was serviced by Henrik from Varma Heating. "
    "He replaced the expansion vessel and said the pump is noisy but sound. "
    "The pressure should stay between 1.2 and 1.8 bar when the system is cold. "
    "If it drops, open the two grey taps under the unit until the needle rises. "
    "The warranty runs out in March 2027 and requires a yearly service. "
    "We talked for a while about the weather and about his daughter's football team. "
    "The spare key for the meter cupboard is with the neighbour on the second floor. "
    "He left an invoice for 240 euros, which has to be paid within a fortnight."
)

UNRELATED = [
    "The ferry to the island leaves at seven.",
    "Basil wilts quickly in the fridge.",
    "The choir rehearses in the old chapel.",
    "A chess clock gives each player ten minutes.",
    "Tulip bulbs go in before the first frost.",
    "The tax return needs last year's receipts.",
]
