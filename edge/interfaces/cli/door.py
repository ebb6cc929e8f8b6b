"""`facelatch status`, `unlock`, `mode` and `clock`."""

from typing import Annotated

import typer

from edge.domain.errors import LockdownError
from edge.domain.rules import Mode
from edge.domain.schedule import likely_slips
from edge.interfaces.cli.advice import explain_alarm
from edge.interfaces.cli.options import Json, State, Yes, client, confirm_at_a_terminal, print_json
from edge.service.messages.door import (
    MAX_HOLD_MINUTES,
    GetStatus,
    SetClock,
    SetHoldSchedule,
    SetMode,
    Status,
    TrustClock,
    UnlockOnce,
)
from edge.system.errors import FacelatchError
from edge.system.text import printable


def status(state: State = None, json: Json = False) -> None:
    """Show the lock, the mode and any alarms. Exits with 3 if the door is not running."""
    now = client(state).ask(GetStatus(), Status)
    if json:
        print_json(now)
    else:
        lock = "released" if now.released else "locked"
        if now.bolt:
            lock = f"smart lock {'in an unknown state' if now.bolt == 'unknown' else now.bolt}"
        if not now.has_door:
            lock = "none: this is a hub. See `facelatch site status`"
        position = {None: "", True: ", standing open", False: ", shut"}[now.door_open]
        rows = [
            ("Door", lock + position if now.running else "not running"),
            ("Camera", "watching" if now.watching else "not watching"),
            ("Mode", _mode(now)),
            ("People", str(now.people)),
            ("Clock", _clock(now)),
            ("Version", now.version),
            *(
                ("Alarm", f"{name}: {explain_alarm(name, cause)}")
                for name, cause in now.alarms.items()
            ),
        ]
        print("\n".join(printable(f"{label:7} {text}") for label, text in rows))
    if not now.running:
        raise typer.Exit(3)


def unlock(state: State = None) -> None:
    """Release the lock for one pulse."""
    client(state).ask(UnlockOnce())
    print("Unlocked.")


def mode(
    new: Annotated[
        Mode | None, typer.Argument(metavar="[normal|hold-open|lockdown]", case_sensitive=False)
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(min=0, max=MAX_HOLD_MINUTES, help="For hold-open. Default: 60."),
    ] = None,
    schedule: Annotated[
        str | None,
        typer.Option(
            metavar="HOURS",
            help="With hold-open: from the first valid entry in these hours, every week, such as "
            "'mon-fri 09:00-17:00'. 'none' ends that.",
        ),
    ] = None,
    yes: Yes = False,
    state: State = None,
) -> None:
    """Show the mode, or set it."""
    door = client(state)
    options = [option for option in (minutes, schedule) if option is not None]
    if len(options) > (new is Mode.HOLD_OPEN):
        raise FacelatchError("hold-open takes --minutes or --schedule, and other modes neither.")
    if schedule is not None:
        hours = "" if schedule.lower() == "none" else schedule
        confirm_at_a_terminal(likely_slips(hours, None), yes=yes)
        door.ask(SetHoldSchedule(hours))
    elif new is Mode.NORMAL:
        try:
            door.ask(SetMode(new, may_end_lockdown=False))
        except LockdownError:
            confirm_at_a_terminal("The door is in lockdown. End it?", yes=yes)
            door.ask(SetMode(new))
    elif new:
        door.ask(SetMode(new) if minutes is None else SetMode(new, minutes))
    print(_mode(door.ask(GetStatus(), Status)))


def clock(
    trust: Annotated[
        bool, typer.Option("--trust", help="Say that it is right. That holds until a reboot.")
    ] = False,
    new: Annotated[
        str | None,
        typer.Option(
            "--set",
            metavar="TIME",
            help="Such as '2027-03-01 14:00', in the door's time zone. That holds until a reboot.",
        ),
    ] = None,
    state: State = None,
) -> None:
    """Show the door's time and whether it is known to be right, or set it."""
    door = client(state)
    if trust and new is not None:
        raise FacelatchError("choose --trust or --set, not both.")
    if new is not None:
        door.ask(SetClock(new))
    if trust:
        door.ask(TrustClock())
    print(_clock(door.ask(GetStatus(), Status)))


def _mode(now: Status) -> str:
    left = now.hold_seconds_left
    span = f", for {left / 60:.0f} more minutes" if left and now.mode is Mode.HOLD_OPEN else ""
    weekly = f"; held open from the first entry {now.hold_schedule}" if now.hold_schedule else ""
    return now.mode + span + weekly


def _clock(now: Status) -> str:
    from edge.interfaces.journal_export import local_time

    verdict = f"right, says {now.clock}" if now.clock else "not known to be right"
    return f"{local_time(now.time, now.time_zone):%Y-%m-%d %H:%M:%S %Z}, {verdict}"
