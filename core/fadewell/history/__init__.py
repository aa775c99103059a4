"""What holds. It is decided once, when a text is written, and every way of reading agrees.

    "I live in Hanoi and have a dog."   then   "I moved to Berlin."

1. `changes` finds by grammar that the second ends a span of the first. `bearings` does the same for
   claims, such as "enough with the jokes", and `numbers` finds what may have changed. The LLM,
   `replaces=`, edits and rejections make links of the same sort.
2. `links` stores the link.
3. `standing` works out from a text's links how it stands, and keeps that on its row:
   "I live in Hanoi" has ended, the dog holds, and Berlin must show beside it.
4. `newer` fetches what must show, for a context, a search, a tool or a correction.

`withholding`, `forgetting` and `removal` take words away, and `abandoning` whole turns.
`attempts` follows the links between a problem and the advice that worked or failed.
"""
