"""A note's later life: edit, merge, share and forget."""

from bot import channel_privacy
from bot.blocks import lists
from bot.blocks.elements import Rendered, button, notice
from bot.cards import announce, destinations
from bot.context import Bot
from bot.handlers.review import outcome
from bot.requests import Intent, Request, Surface
from brain.erasure.forget import forget_notes, preview_forget
from brain.notes import revise, shortlists
from brain.notes.queries import get_note, load_notes
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor
from policies.notes import Kind, State
from policies.text import counted

_TO_PICK_FROM = 6


def edit(bot: Bot, ask: Request, actor: Actor) -> Rendered | None:
    form = ask.args["form"]
    changes = {"text": form.get("text"), "kind": Kind(form["kind"]), "project": form["project"]}
    note = revise.edit(bot.brain, ask.args["note"], actor, **changes).note
    if ask.surface is Surface.CARD and note.state is not State.CANON:
        return None  # A waiting note's card follows its edit.
    return outcome(bot, ask, actor, note.id)


def similar(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    """The notes that one could be merged with."""
    with bot.brain.db.read() as tx:
        note = get_note(tx, ask.args["note"], actor.clearance)
    keys = bot.brain.search.nearest_notes(note.text, actor.clearance, note.project, _TO_PICK_FROM)

    def build() -> Rendered:
        with bot.brain.db.read() as tx:
            near = load_notes(tx, [key for key in keys if key != note.id], actor.clearance)
        fit = [
            n for n in near if (n.state, n.labels.audience) == (note.state, note.labels.audience)
        ]
        if not fit:
            return notice("I found no similar note with the same project and readers.")
        return lists.picker(
            "Which is the duplicate? The note you opened keeps its words and gains the quotes.",
            fit,
            lambda other: button("Merge", Intent.MERGE, note=note.id, other=other.id),
        )

    return channel_privacy.render_checked(bot, build)


def merge(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    merged = revise.merge(bot.brain, [ask.args["note"], ask.args["other"]], actor).note
    return outcome(bot, ask, actor, merged.id)


def share(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    """Someone's own note is shared at once. A private channel's is put to that channel."""
    note = revise.graduate(bot.brain, ask.args["note"], actor).note
    if note.state is State.PENDING and (
        channel := destinations.channel_for(bot, note.labels.audience)
    ):
        announce.show_note(bot, note, (channel, None))
        return notice(f"I asked in <#{channel}>. It is shared once someone there approves.")
    return outcome(bot, ask, actor, note.id)


def forget(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    """Find a note and show what erasing it would take. Nothing is erased yet."""
    wanted = plain_text(ask.text, bot.directory).strip()
    if not wanted and "note" not in ask.args:
        return notice("Give me some of the note's words, such as `/sayso forget door code`.")

    def build() -> Rendered:
        if "note" in ask.args:
            return _erasure(bot, actor, ask.args["note"])
        with bot.brain.db.read() as tx:
            found = shortlists.holding(tx, wanted, actor.clearance, _TO_PICK_FROM)
        if len(found) > 1:
            heading = "Which note? I will show what would go before erasing anything."
            return lists.picker(
                heading, found, lambda n: button("Forget…", Intent.FORGET, note=n.id)
            )
        return (
            _erasure(bot, actor, found[0].id) if found else notice("No note has all those words.")
        )

    return channel_privacy.render_checked(bot, build)


def erase(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    gone = forget_notes(bot.brain, [ask.args["note"]], actor)
    quotes = f" and {counted(len(gone.quotes), 'quoted passage')}" if gone.quotes else ""
    return notice(f"Erased {counted(len(gone.notes), 'note')}{quotes}.")


def _erasure(bot: Bot, actor: Actor, key: int) -> Rendered:
    return lists.erasure(key, preview_forget(bot.brain, [key], actor))
