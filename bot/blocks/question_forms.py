"""The forms in which a colleague answers a question, or passes it on."""

from bot import intents
from bot.blocks import labels
from bot.blocks.elements import Block, context_block, plain, section
from bot.blocks.forms import input_block, modal, text_input
from bot.blocks.questions import quoted
from policies.labels import Audience
from policies.questions import OpenQuestion

MAX_ANSWER_CHARACTERS = 2_000


def answer_form(question: OpenQuestion, readers: Audience, metadata: str, draft: str) -> Block:
    """Neither choice about the note is made for them, since saving takes their own yes."""
    typed = text_input(draft, MAX_ANSWER_CHARACTERS) | {"multiline": True}
    choices = {"yes": "Yes, save it under my name", "no": "No, only send it to the asker"}
    options = [{"text": plain(text, 75), "value": value} for value, text in choices.items()]
    blocks = [
        section(quoted(question)),
        input_block("answer", "Your answer", typed),
        input_block("save", "Keep it as a note?", {"type": "radio_buttons", "options": options}),
        context_block(
            f"The note would hold the question and your answer, and {labels.audience(readers)}."
        ),
    ]
    return modal(intents.OpenAnswerForm.title, "Send", metadata, blocks)


def pass_on_form(question: OpenQuestion, metadata: str) -> Block:
    blocks = [
        section(quoted(question)),
        input_block("colleague", "Who would know?", {"type": "users_select"}),
    ]
    return modal(intents.OpenPassOnForm.title, "Ask", metadata, blocks)
