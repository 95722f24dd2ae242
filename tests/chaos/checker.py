"""The rules that every history must obey. Each yields a line for each breach."""

from collections import Counter, defaultdict


def in_grant_order(holds):
    """A list for each path. A hold that was never seen certain has no known place in time."""
    paths = defaultdict(list)
    for hold in sorted(holds, key=lambda hold: hold.granted):
        if hold.end >= hold.granted:
            paths[hold.path].append(hold)
    return paths.values()


def overlaps(holds):
    for sequence in in_grant_order(holds):
        current = []
        for hold in sequence:
            current = [other for other in current if other.end > hold.granted] + [hold]
            if any(0 < other.limit < len(current) for other in current):
                yield "overlap: " + "; ".join(map(str, current))


def falling_tokens(holds):
    for sequence in in_grant_order(holds):
        highest = sequence[0]
        for hold in sequence[1:]:
            if hold.token > highest.token:
                highest = hold
            elif hold.exclusive:
                yield f"token does not rise: {highest}; then {hold}"


def revivals(holds):
    for hold in holds:
        if hold.last_certain > hold.lost:
            yield f"certain again after its loss: {hold}"


def lost_updates(writes):
    """Each write that the store accepted adds one to the counter that its author read."""
    counts = Counter()
    for path, value in writes:
        if value != counts[path] + 1:
            yield f"lost update: {path} was set to {value} after {counts[path]}"
        counts[path] = value


def breaches(holds, writes):
    return [*overlaps(holds), *falling_tokens(holds), *revivals(holds), *lost_updates(writes)]
