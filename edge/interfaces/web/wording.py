"""The door's messages are written for a terminal. These are their words on the page."""

import re

_REPHRASED = {
    r" `facelatch people` lists the \w+\.": "",
    r"Change them with `people set`": "Open them under People, or choose another name",
    r"End that first: (facelatch )?mode normal": "End that first",
    r": --consent NOTE": "",
    r"To learn its number, run .*": "The note under that field says how to learn its number.",
    r"See `facelatch status`": "See the Door page",
    r"See: facelatch log": "See the journal.",
    r"(check the time and run|run:?) `?facelatch clock[^`]*`?": "set the time under System",
    r"run: facelatch install BUNDLE": "install it under System.",
    r"Install another: facelatch install BUNDLE": "Install another under System.",
    r"Run `?facelatch setup`? or `?facelatch install`?": "Install one under System",
    r" Name one from `facelatch backup`\.": "",
    r"`": "",
}


def rephrased(message: str) -> str:
    for pattern, words in _REPHRASED.items():
        message = re.sub(pattern, words, message)
    return message


def sentence(message: str) -> str:
    text = rephrased(message)
    return text[:1].upper() + text[1:]
