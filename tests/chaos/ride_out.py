"""With default settings on clients and servers, ordinary outages must cost no hold.

The promise is for an outage shorter than a third of the session. On a busy host ZooKeeper can take
longer over an election, and a loss then proves nothing: the round is void.
"""

import sys
import time

from ensemble import Ensemble, wait_for
from fleet import Fleet, VoidRoundError
from history import NEVER, SECOND, now
from witness import Witness

SESSION_SECONDS = 30
PROMISED_SECONDS = SESSION_SECONDS / 3


def require_survival(witness, holders, outage, began, since):
    """A lease that ends more than a session after `since` rests on a request sent since."""

    def survived(worker):
        hold = worker.holds()[0]
        if hold.lost == NEVER:
            return hold.promised > since + SESSION_SECONDS * SECOND
        out = witness.longest_outage(hold.lost - SESSION_SECONDS * SECOND, hold.lost)
        loss = (
            f"{outage} cost {worker} its hold after {(hold.lost - began) / SECOND:.1f} s,"
            f" with the ensemble out for {out:.1f} s"
        )
        if out >= PROMISED_SECONDS:
            raise VoidRoundError(loss)
        sys.exit(f"{worker.log.read_text()}{loss}")

    wait_for(f"new leases after {outage}", lambda: all([survived(each) for each in holders]))
    left = [left for each in holders for at, left in each.holds()[0].renewals if at > began]
    print(
        f"{outage}: out for {witness.longest_outage(began, now()):.1f} s, no hold lost,"
        f" and never less than {min(left) / SECOND:.1f} s of lease left"
    )


def main():
    ensemble = Ensemble()
    leader, _ = ensemble.settle()
    with Witness(ensemble) as witness, Fleet(ensemble) as fleet:
        holders = []
        for server in ensemble.servers:
            holders.append(fleet.start_holder_at(server, f"/ride-out/{server}"))
            fleet.start_steady(f"/ride-out/{server}", ensemble.servers).await_queued()

        # A handshake gives a longer lease than heartbeats keep up, which would flatter the result.
        time.sleep(SESSION_SECONDS / 2)

        # The hardest comes first: the followers take 10 s to give up on their leader.
        began = now()
        with leader.silent():
            require_survival(witness, holders, "a silent leader", began, now())

        leader, _ = ensemble.settle()
        began = now()
        with leader.down("KILL"):
            require_survival(witness, holders, "an election", began, now())

        # The holders have moved by now, so this follower needs one that is known to be on it.
        _, (follower, _) = ensemble.settle()
        holders.append(fleet.start_holder_at(follower, "/ride-out/follower"))
        began = now()
        with follower.silent():
            require_survival(witness, holders[-1:], "a silent follower", began, now())

        ensemble.settle()
        began = now()
        ensemble.restart_in_turn()
        require_survival(witness, holders, "a rolling restart", began, now())

        if len(fleet.holds()) != len(holders):
            sys.exit("a waiter was granted a lock that is still held")
        fleet.stop_and_judge()


if __name__ == "__main__":
    main()
