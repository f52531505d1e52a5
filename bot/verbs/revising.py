"""A note's later life: edit, merge, share and forget."""

from bot import announcing, places, privacy
from bot.asks import Ask, Surface, Verb
from bot.blocks import lists
from bot.blocks.kit import Content, button, notice
from bot.context import Bot
from bot.verbs.deciding import outcome
from brain import forgetting, notes, revision, shortlists
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor
from policies.notes import Kind, State
from policies.text import counted

_TO_PICK_FROM = 6


def edit(bot: Bot, ask: Ask, actor: Actor) -> Content | None:
    form = ask.args["form"]
    changes = {"text": form.get("text"), "kind": Kind(form["kind"]), "project": form["project"]}
    note = revision.edit(bot.brain, ask.args["note"], actor, **changes).note
    if ask.surface is Surface.CARD and note.state is not State.CANON:
        return None  # A waiting note's card follows its edit.
    return outcome(bot, ask, actor, note.key)


def similar(bot: Bot, ask: Ask, actor: Actor) -> Content:
    """The notes that one could be merged with."""
    with bot.brain.db.read() as tx:
        note = notes.get(tx, ask.args["note"], actor.clearance)
    keys = bot.brain.search.nearest_notes(note.text, actor.clearance, note.project, _TO_PICK_FROM)

    def build() -> Content:
        with bot.brain.db.read() as tx:
            near = notes.load(tx, [key for key in keys if key != note.key], actor.clearance)
        fit = [
            n for n in near if (n.state, n.labels.audience) == (note.state, note.labels.audience)
        ]
        if not fit:
            return notice("I found no similar note with the same project and readers.")
        return lists.picker(
            "Which is the duplicate? The note you opened keeps its words and gains the quotes.",
            fit,
            lambda other: button("Merge", Verb.MERGE, note=note.key, other=other.key),
        )

    return privacy.checked(bot, build)


def merge(bot: Bot, ask: Ask, actor: Actor) -> Content:
    merged = revision.merge(bot.brain, [ask.args["note"], ask.args["other"]], actor).note
    return outcome(bot, ask, actor, merged.key)


def share(bot: Bot, ask: Ask, actor: Actor) -> Content:
    """Someone's own note is shared at once. A private channel's is put to that channel."""
    note = revision.graduate(bot.brain, ask.args["note"], actor).note
    if note.state is State.PENDING and (channel := places.channel_for(bot, note.labels.audience)):
        announcing.show_note(bot, note, (channel, None))
        return notice(f"I asked in <#{channel}>. It is shared once someone there approves.")
    return outcome(bot, ask, actor, note.key)


def forget(bot: Bot, ask: Ask, actor: Actor) -> Content:
    """Find a note and show what erasing it would take. Nothing is erased yet."""
    wanted = plain_text(ask.text, bot.directory).strip()
    if not wanted and "note" not in ask.args:
        return notice("Give me some of the note's words, such as `/sayso forget door code`.")

    def build() -> Content:
        if "note" in ask.args:
            return _erasure(bot, actor, ask.args["note"])
        with bot.brain.db.read() as tx:
            found = shortlists.holding(tx, wanted, actor.clearance, _TO_PICK_FROM)
        if len(found) > 1:
            heading = "Which note? I will show what would go before erasing anything."
            return lists.picker(
                heading, found, lambda n: button("Forget…", Verb.FORGET, note=n.key)
            )
        return (
            _erasure(bot, actor, found[0].key) if found else notice("No note has all those words.")
        )

    return privacy.checked(bot, build)


def erase(bot: Bot, ask: Ask, actor: Actor) -> Content:
    gone = forgetting.forget(bot.brain, [ask.args["note"]], actor)
    quotes = f" and {counted(len(gone.quotes), 'quoted passage')}" if gone.quotes else ""
    return notice(f"Erased {counted(len(gone.notes), 'note')}{quotes}.")


def _erasure(bot: Bot, actor: Actor, key: int) -> Content:
    return lists.erasure(key, forgetting.plan(bot.brain, [key], actor))
