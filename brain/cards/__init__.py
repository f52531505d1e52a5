"""The record of Sayso's own messages, and the use cases that the bot draws them from."""

from brain.cards.card import CARDS_PER_THREAD, WRITTEN_ONCE, Card, CardDetails, CardKind, CardState

__all__ = ["CARDS_PER_THREAD", "WRITTEN_ONCE", "Card", "CardDetails", "CardKind", "CardState"]
