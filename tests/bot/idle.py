"""An office of quiet channels, in which time passes by rounds of the real schedule."""

from collections import Counter
from datetime import timedelta

from bot import jobs
from bot.blocks.elements import notice
from bot.cards import outbox
from brain.cards import Card, CardKind
from brain.evidence import connections
from brain.jobs import kinds, maintenance
from connectors.slack.workspace import connection_of
from policies.access import THE_OPERATOR
from tests.bot.office import Office

ROUND_MINUTES = 15
PERIODS = {kinds.SYNC: timedelta(minutes=ROUND_MINUTES)} | {
    kind: jobs.PERIODIC[kind] for kind in (kinds.RECHECK_ALL, kinds.RECHECK_CARDS)
}


class IdleOffice(Office):
    """No event is delivered in it, so Sayso finds only what it looks for."""

    last_round = None

    def add_quiet(self, count, days, cards=False, threads=0):
        """Connect and read channels in which Ana last spoke `days` ago."""
        people = self.ana, self.ben, self.cy
        first = len(self.slack.workspace.channels)
        added = [self.slack.add_channel(f"quiet-{first + n}", *people) for n in range(count)]
        for channel in added:
            for n in range(1, threads + 1):
                parent = self.ana.say(channel, f"Topic {n}", ts=self.ago(days + n / 10))
                self.ben.say(parent, "Noted.", ts=self.ago(days + n / 10 - 0.01))
            self.ana.say(channel, "Morning, all.", ts=self.ago(days))
            connection = connection_of(channel.wire(self.slack.bot.id), None)
            connections.connect(self.brain, connection, THE_OPERATOR)
            if cards:
                card = Card(f"answer:{channel.id}", CardKind.MESSAGE, channel.id)
                outbox.post(self.bot, card, notice("Nothing found."))
        self.work()
        return added

    def ago(self, days):
        return f"{(self.clock() - timedelta(days)).timestamp():.6f}"

    def round(self):
        """Let a round pass, and count its calls by method."""
        self.slack.requests.clear()
        # The clock also runs by itself, so a count of ticks could reach into another round.
        coming = self.last_round = (self.last_round or self._round_after(minutes=0)) + 1
        while self._round_after(minutes=5) <= coming:
            self.clock.advance(minutes=5)
            if self._round_after(minutes=0) == coming:
                maintenance.enqueue_periodic(self.brain.db, PERIODS)
                self.work()
        return Counter(request.path.removeprefix("/api/") for request in self.slack.requests)

    def _round_after(self, minutes):
        return (self.clock().timestamp() / 60 + minutes) // ROUND_MINUTES
