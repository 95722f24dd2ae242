"""With default settings on clients and servers, ordinary outages must cost no hold."""

import sys
import time

from ensemble import Ensemble, wait_for
from fleet import Fleet
from history import NEVER, SECOND, now

SESSION_SECONDS = 30


def require_survival(holders, outage, began, since):
    """A lease that ends more than a session after `since` rests on a request sent since."""

    def survived(worker):
        hold = worker.holds()[0]
        if hold.lost != NEVER:
            sys.exit(f"{outage} cost {worker} its hold after {(hold.lost - began) / SECOND:.1f} s")
        return hold.promised > since + SESSION_SECONDS * SECOND

    wait_for(f"new leases after {outage}", lambda: all([survived(each) for each in holders]))
    left = [left for each in holders for at, left in each.holds()[0].renewals if at > began]
    print(f"{outage}: no hold lost, and never less than {min(left) / SECOND:.1f} s of lease left")


def main():
    ensemble = Ensemble()
    leader, _ = ensemble.settle()
    with Fleet(ensemble) as fleet:
        holders = []
        for server in ensemble.servers:
            holders.append(fleet.start_holder_at(server, f"/ride-out/{server}"))
            fleet.start_steady(f"/ride-out/{server}", ensemble.servers).await_queued()

        # A handshake gives a longer lease than heartbeats keep up, which would flatter the result.
        time.sleep(SESSION_SECONDS / 2)

        # The hardest comes first: the followers take 10 s to give up on their leader.
        began = now()
        with leader.silent():
            require_survival(holders, "a silent leader", began, now())

        leader, _ = ensemble.settle()
        began = now()
        with leader.down("KILL"):
            require_survival(holders, "an election", began, now())

        # The holders have moved by now, so this follower needs one that is known to be on it.
        _, (follower, _) = ensemble.settle()
        holders.append(fleet.start_holder_at(follower, "/ride-out/follower"))
        began = now()
        with follower.silent():
            require_survival(holders[-1:], "a silent follower", began, now())

        ensemble.settle()
        began = now()
        ensemble.restart_in_turn()
        require_survival(holders, "a rolling restart", began, now())

        if len(fleet.holds()) != len(holders):
            sys.exit("a waiter was granted a lock that is still held")
        fleet.stop_and_judge()


if __name__ == "__main__":
    main()
