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

    def add_quiet(self, count, days, cards=False):
        """Connect and read channels in which Ana last spoke `days` ago."""
        people = self.ana, self.ben, self.cy
        added = [self.slack.add_channel(f"quiet-{n}", *people) for n in range(count)]
        for channel in added:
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
        for _ in range(ROUND_MINUTES // 5):
            self.clock.advance(minutes=5)
            maintenance.enqueue_periodic(self.brain.db, PERIODS)
            self.work()
        return Counter(request.path.removeprefix("/api/") for request in self.slack.requests)
