"""Waiting at the terminal for a card to be shown to the reader."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from edge.interfaces.client.connection import Client
from edge.service.messages.cards import CARD_SECONDS, CancelCardWait

_PROMPT_SECONDS = 0.5  # by then the door is waiting, or has said why not


@contextmanager
def waiting_for_card(door: Client) -> Iterator[None]:
    """Ctrl-C ends the door's wait too, or it would take the next card from anyone."""
    words = f"Show the card to the reader within {CARD_SECONDS} s."
    prompt = threading.Timer(_PROMPT_SECONDS, print, [words], {"file": sys.stderr})
    try:
        prompt.start()
        yield
    except KeyboardInterrupt:
        door.ask(CancelCardWait())
        raise
    finally:
        prompt.cancel()
