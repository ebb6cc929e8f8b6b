"""The door's figures in Prometheus's text format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from prometheus_client import Metric, generate_latest

from edge import __version__
from edge.domain.bolt import BoltState
from edge.domain.door.alarms import Trouble
from edge.domain.rules import Mode
from edge.interfaces.client.connection import Client
from edge.service.messages.metrics import GetMetrics, Metrics


def exposition(door: Client, request: GetMetrics) -> bytes:
    return generate_latest(_Collector(door.ask(request, Metrics)))


@dataclass(frozen=True)
class _Collector:
    figures: Metrics

    def collect(self) -> Iterator[Metric]:
        figures, status = self.figures, self.figures.status
        yield _family("build_info", "The version.", ["version"], [(__version__, 1)])
        for name, meaning, value in (
            ("uptime_seconds", "How long the door has been running.", figures.running_seconds),
            ("lock_released", "Whether the lock is released.", status.released),
            ("door_open", "Whether the door contact is open.", status.door_open),
            ("camera_watching", "Whether faces are being looked for.", status.watching),
            ("clock_trusted", "Whether the time is known to be right.", bool(status.clock)),
            ("people", "How many people are on the roster.", status.people),
            ("disk_free_bytes", "Free space for the door's files.", figures.free_bytes),
        ):
            if value is not None:
                yield _family(name, meaning, [], [(value,)])
        modes = [(mode.value, mode is status.mode) for mode in Mode]
        yield _family("mode", "1 for the present mode.", ["mode"], modes)
        bolt = [(state.value, state is status.bolt) for state in BoltState if status.bolt]
        yield _family("bolt", "1 for the state that a smart lock reports.", ["state"], bolt)
        alarms = [(alarm.value, alarm in status.alarms) for alarm in Trouble]
        yield _family("alarm", "1 while the alarm lasts.", ["alarm"], alarms)
        yield _family("events_total", "Journal entries.", ["door", "event"], figures.events)
        yield _family(
            "decisions_total",
            "Unlocks and refusals.",
            ["door", "event", "reason"],
            figures.decisions,
        )
        yield _family(
            "deliveries_total",
            "Attempts to send a message or call a webhook.",
            ["recipient", "outcome"],
            [
                row
                for each in figures.recipients
                for row in (
                    (each.id, "delivered", each.delivered),
                    (each.id, "failed", each.failed),
                )
            ],
        )
        online = figures.doors_online.items()
        yield _family("site_door_online", "Whether the hub hears the door.", ["door"], online)


def _family(name: str, meaning: str, labels: list[str], rows: Iterable[Sequence[Any]]) -> Metric:
    """Each row is the labels' values, and then the sample's."""
    stem = name.removesuffix("_total")
    family = Metric(f"facelatch_{stem}", meaning, "gauge" if stem == name else "counter")
    for *values, sample in rows:
        named = {label: value for label, value in zip(labels, values, strict=True) if value}
        family.add_sample(f"facelatch_{name}", named, float(sample))
    return family
