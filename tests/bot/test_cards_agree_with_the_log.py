"""Several people do things at random through Slack, and nothing that Sayso shows may lie."""

import json
import random
import re
from collections import defaultdict

import pytest

from brain.db import tables
from policies.access import Actor
from policies.notes import IN_PLAY
from tests.scenes import recalled_notes, rows

STEPS = 30
FACTS = ("The Acme retainer is {} hours a month.", "The Birch rate is €{} an hour.")
EMOJI = ("+1", "white_check_mark", "x", "double_vertical_bar")
DECIDING = {
    "Promote", "Reject", "Hold", "Keep both", "Keep private", "Replaces this", "Use this instead",
    "Share with the team", "Share and replace this", "Edit",
}  # fmt: skip
SAID_OF = {
    "pending": r"Curator says|It comes back on|asks to share",
    "canon": r":white_check_mark:",
    "rejected": r"Rejected by|Kept private by",
    "superseded": r"Replaced with a newer note",
    "withdrawn": r"It is not saved|Withdrawn by",
}


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


class Team:
    """Every wording has a number of its own, so a card's words tell which note it shows."""

    def __init__(self, office, seed):
        self.office, self.random = office, random.Random(seed)
        self.numbers = iter(range(100, 999))
        self.receipts = []

    def step(self):
        person = self.random.choice([self.office.ana, self.office.ben, self.office.cy])
        cards = [card for card in self.cards() if person.can_read(card.channel)]
        cards = [card for card in cards if not card.channel.direct or card.channel == person.dm]
        own = [receipt for receipt in self.receipts if receipt.only_for == person.id]
        roll = self.random.random()
        if roll < 0.2 or not cards:
            self.save(person)
        elif roll < 0.4:
            self.react(person, self.random.choice(cards))
        else:
            self.click(person, self.random.choice([*cards, *own]))

    def words(self):
        return self.random.choice(FACTS).format(next(self.numbers))

    def save(self, person):
        office, words = self.office, self.words()
        where = self.random.choice([office.general, office.leads, person.dm, None, None])
        if where is None or not person.can_read(where):
            office.propose(words, self.words())
        elif self.random.random() < 0.5:
            self.receipts.append(office.command(person, f"/remember {words}", where))
        else:
            office.mention(person, where, f"remember {words}")

    def react(self, person, card):
        theirs = [emoji for emoji, users in card.reactions.items() if person.id in users]
        if theirs:
            person.unreact(card, theirs[0])
        else:
            person.react(card, self.random.choice(EMOJI))
        self.office.work()

    def click(self, person, surface):
        if not surface.controls:
            return
        control = self.random.choice(surface.controls)
        before, steps = self.state(), len(rows(self.office.brain, tables.log))
        answers = self.answers()
        self.office.click(person, surface, control)
        if person.modal and "submit" not in person.modal.data:
            person.close_modal()  # It holds a refusal.
            return
        if person.modal:
            person.submit({"Wording": self.words()})
            self.office.work()
        new = rows(self.office.brain, tables.log)[steps:]
        assert new or self.answers() != answers, "The click was ignored in silence."
        if new and control["action_id"].startswith("replace:"):
            named, notes = json.loads(control["value"]), self.office.notes()
            [newer] = [note for note in notes if note.id == named["note"]]
            own_versions = {note.id for note in notes if newer.graduates_to and note.id in before}
            own_versions &= {old.id for old in newer.supersedes} - {named["old"]}
            retired = {line.note_id for line in new if line.after != "canon"}
            assert retired - own_versions == {named["old"]}
        if new and control["text"]["text"] in DECIDING and self.random.random() < 0.5:
            self.undo(person, new[0].act)
            assert self.state() == before

    def undo(self, person, act):
        for surface in [*self.cards(), *self.receipts]:
            for control in surface.controls:
                theirs = surface.only_for in (None, person.id) and person.can_read(surface.channel)
                if theirs and json.loads(control["value"]).get("act") == act:
                    self.office.click(person, surface, control)
                    return
        raise AssertionError("No Undo stands beside that step.")

    def channels(self):
        office = self.office
        dms = [person.dm for person in (office.ana, office.ben, office.cy)]
        return [office.general, office.review, office.leads, *dms]

    def posts(self):
        return [post for channel in self.channels() for post in self.office.posts(channel)]

    def cards(self):
        return [post for post in self.posts() if re.search("internal|external", post.words)]

    def answers(self):
        """A private reply that is given again has the same words, but is a new object."""
        return [
            (message, id(message.data), message.data)
            for channel in self.channels()
            for message in channel.ephemerals
        ]

    def state(self):
        """All that a person could notice about the notes that were not withdrawn."""
        return {
            note.id: (
                *(note.state, note.labels, note.held_until, note.account, note.owner),
                *({n.id for n in others} for others in (note.conflicts_with, note.supersedes)),
            )
            for note in self.office.notes()
            if note.state != "withdrawn"
        }

    def check(self):
        office = self.office
        last, undone = {}, set()
        approvals = defaultdict(list)
        for line in rows(office.brain, tables.log):
            last[line.note_id] = line.after or last.get(line.note_id)
            undone |= {int(line.detail.split()[0])} if line.action == "undo" else set()
            if (line.before, line.after) == ("pending", "canon"):
                approvals[line.note_id].append(line)
        notes = office.notes()
        assert {note.id: note.state for note in notes} == {k: v for k, v in last.items() if k}
        for card in self.cards():
            text = next(b["text"]["text"] for b in card.blocks if b["text"]["type"] == "plain_text")
            states = {last[note.id] for note in notes if note.text == text}
            assert any(re.search(SAID_OF[state], card.words) for state in states), card.words
            assert "approved by" not in card.words or "Rejected" not in card.words
        for note in notes:
            for line in approvals[note.id]:
                if line.act not in undone and note.state == "canon":
                    assert note.account.approved_by == office.slack.person(line.actor_id).name
        waiting = [n for n in notes if n.state == "pending" and not n.held_until]
        for opening in (post for post in self.posts() if "Notion" in post.words):
            open_cards = [card for card in opening.replies if "Hold" in card.words.splitlines()]
            assert ("Nothing is left" if not open_cards else f"*{len(open_cards)} note") in (
                opening.words
            )
        person = self.random.choice([office.ana, office.ben])
        clearance = Actor.of(office.bot.person(person.id)).clearance
        theirs = [note for note in notes if clearance.allows(note.labels.audience)]
        canon = [note for note in theirs if note.state == "canon"]
        counts = rf"\*{len(canon)} notes?\* in use, \*{len([n for n in waiting if n in theirs])}\*"
        assert re.search(counts, office.command(person, "/sayso status").words)
        for note in self.random.sample(notes, min(len(notes), 2)):
            found = recalled_notes(office.brain, f'"{note.body}"', clearance)
            assert (note.slug in found) == (note in canon)
        assert all(n.state in IN_PLAY for note in notes for n in note.may_replace)


@pytest.mark.parametrize("seed", range(2))
def test_cards_counts_and_recall_agree_with_the_log_after_every_step(office, seed):
    team = Team(office, seed)
    for _ in range(STEPS):
        team.step()
        team.check()
