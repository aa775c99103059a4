def uncached_tokens(prompts, count):
    """What a cache of prefixes would not cover. A prompt is a list of parts, such as messages."""
    seen, total = set(), 0
    for prompt in prompts:
        prefix = 0
        for part in prompt:
            prefix = hash((prefix, part))
            total += 0 if prefix in seen else count(part)
            seen.add(prefix)
    return total
