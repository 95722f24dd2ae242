"""Reads what the workers wrote down.

A line is `EVENT THREAD PATH TOKEN AT VALUE`, with times in nanoseconds of CLOCK_BOOTTIME.

    queued             the thread waits in the queue
    exclusive, shared  an acquire has returned; VALUE is how many may hold, 0 for any number
    certain            zkl_check passed, and zkl_time_left reaches to the time VALUE
    uncertain          zkl_check failed
    suspect, told      the callback got ZKL_EVENT_SUSPECT or ZKL_EVENT_LOST
    released           the thread is about to release or downgrade
"""

import math
import time
from dataclasses import dataclass, field

SECOND = 1_000_000_000
NEVER = math.inf


def now():
    return time.clock_gettime_ns(time.CLOCK_BOOTTIME)


@dataclass
class Hold:
    holder: str
    path: str
    token: int
    granted: int
    exclusive: bool = True
    limit: int = 1
    promised: int = 0  # the furthest time that the library vouched for
    last_certain: int = 0
    renewals: list = field(default_factory=list)  # when, and how much had been left
    uncertain: float = NEVER
    suspect: float = NEVER
    told: float = NEVER
    released: float = NEVER

    @property
    def end(self):
        """A stopped or killed holder is held to its promise: zkl_check would have passed."""
        return min(self.promised, self.released)

    @property
    def lost(self):
        return min(self.uncertain, self.told)

    def renew(self, at, until):
        if self.promised:
            self.renewals.append((at, self.promised - at))
        self.promised = max(self.promised, until)
        self.last_certain = at

    def __str__(self):
        return (
            f"{self.holder} on {self.path} with token {self.token:#x}"
            f" from {self.granted / SECOND:.6f} to {self.end / SECOND:.6f}"
        )


def parse(worker, text):
    """Returns the holds in one worker's record, which may end in the middle of a line."""
    holds = []
    latest = {}
    for line in text.split("\n")[:-1]:
        event, thread, path, *numbers = line.split()
        token, at, value = map(int, numbers)
        if event in ("exclusive", "shared"):
            holds.append(Hold(f"{worker}.{thread}", path, token, at, event == "exclusive", value))
            latest[thread, token] = holds[-1]
        # A callback can overtake the return of the acquire.
        elif hold := latest.get((thread, token)):
            if event == "certain":
                hold.renew(at, value)
            elif event != "queued":
                setattr(hold, event, min(getattr(hold, event), at))
    return holds
