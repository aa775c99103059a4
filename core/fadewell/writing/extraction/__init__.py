"""Facts that an LLM writes down from the user's turns. It is optional, and runs from the queue.

`batch` gathers the turns and the known facts, `prompt` words the request and reads the reply,
`grounding` checks each fact against its turn, `storing` commits them, `entries` decides which join
the profile, and `running` joins the steps.
"""
