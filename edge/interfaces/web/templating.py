"""What every template may use of the page's wording and navigation."""

from flask import Flask

from edge.interfaces import journal_wording, time_wording
from edge.interfaces.web import hours, navigation, wording
from edge.interfaces.web.site import Site
from edge.service.messages.teaching import may_be_taught


def equip(app: Flask, site: Site) -> None:
    reader = site.config.wiegand
    app.jinja_env.filters.update(
        actor_in_words=journal_wording.actor_in_words,
        card_in_words=wording.card_in_words,
        counted=wording.counted,
        date_in_words=time_wording.date_in_words,
        end_in_words=time_wording.end_in_words,
        hours_in_words=time_wording.hours_in_words,
        in_words=journal_wording.in_words,
        refusal_in_words=journal_wording.refusal_in_words,
        sentence=journal_wording.sentence,
        way_in_words=journal_wording.WAYS_IN.get,
    )
    app.jinja_env.tests.update(teachable=may_be_taught)
    app.jinja_env.globals.update(
        alarm_in_words=journal_wording.alarm_in_words,
        choice_of_hours=hours.choice_of,
        HAS_KEYPAD=bool(site.config.osdp or (reader and reader.keypad != "none")),
        section_with_a_tab=navigation.section_with_a_tab,
        sections=navigation.sections,
    )
