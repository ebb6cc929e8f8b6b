"""`facelatch doctor`."""

import typer

from edge.interfaces.cli.options import Json, State, print_json
from edge.interfaces.cli.setup import Settings
from edge.system.text import printable


def doctor(state: State = None, config: Settings = None, json: Json = False) -> None:
    """Check the door and time this board, without switching the relay. Exits with 1 on a fault."""
    from edge.interfaces.doctor.examination import examine
    from edge.system.places import Places

    checks = examine(Places.of(state, config))
    width = max(len(check.name) for check in checks)
    for check in checks:
        if json:
            print_json(check)
            continue
        result = "FAIL" if check.result == "fail" else check.result
        print(printable(f"{result:4}  {check.name:{width}}  {check.finding}"))
        if check.remedy:
            print(printable(f"{'':{width + 8}}{check.remedy}"))
    if any(check.result == "fail" for check in checks):
        raise typer.Exit(1)
