"""Lengths of time, in the words that a person would use."""

# Each unit, its seconds, and the seconds to which a length of at least one such unit is rounded.
_UNITS = (("day", 86_400, 3600), ("hour", 3600, 60), ("minute", 60, 30), ("second", 1, 1))


def spoken_length(seconds: float) -> str:
    """A length such as "90 minutes" or "2 hours and 30 minutes".

    It is rounded down, so that the glasses never claim to have erased more than they did.
    """
    whole = round(seconds)
    for unit, unit_s, step_s in _UNITS:
        if whole < unit_s:
            continue
        whole -= whole % step_s
        count, rest = divmod(whole, unit_s)
        if not rest:
            return f"{count} {unit}" if count == 1 else f"{count} {unit}s"
        if count > 1:
            return f"{count} {unit}s and {spoken_length(rest)}"
    return "0 seconds"
