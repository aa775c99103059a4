"""The claims, links and facts that an LLM finds in the user's turns. It runs from the queue.

`batch` gathers the turns and `known` what they may end. `prompt` words the request and reads the
reply, and `grounding` checks each item against its turn. `claims` makes the items a reading, and
`endings` makes their links. `storing` commits both with the facts, `entries` decides which facts
join the profile, and `running` joins the steps.
"""
