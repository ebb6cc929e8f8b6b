"""The time zone and the battery clock."""

import zoneinfo
from datetime import datetime

from edge.interfaces.setup.asking import ask, say, yes
from edge.interfaces.setup.job import Job

_SYSTEM = "system"


def choose_time_zone(job: Job) -> None:
    def accept(answer: str) -> str | None:
        if answer.lower() == _SYSTEM:
            return None
        spellings = {zone.lower(): zone for zone in zoneinfo.available_timezones()}
        name = spellings.get(answer.lower().replace(" ", "_"), answer)
        return job.draft.check("site", {"time_zone": name}).site.time_zone

    say(f"Schedules follow the door's time zone. The system's is {datetime.now().astimezone():%Z}.")
    present = job.draft.config.site.time_zone or _SYSTEM
    job.draft.set("site", {"time_zone": ask("Time zone, like Europe/Paris", accept, present)})
    say(f"There it is {datetime.now().astimezone(job.draft.config.site.zone()):%A %H:%M}.")


def choose_battery_clock(job: Job) -> None:
    say("After a power cut, schedules wait for the network unless a battery has kept the time.")
    fitted = yes("Is a clock with a battery fitted?", job.draft.config.site.battery_clock)
    job.draft.set("site", {"battery_clock": fitted})
