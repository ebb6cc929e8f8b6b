"""`facelatch manual`."""

from typing import Annotated

import typer

from edge.system.errors import FacelatchError
from edge.system.shipped import SHIPPED


def manual(page: Annotated[str | None, typer.Argument(metavar="[PAGE]")] = None) -> None:
    """Print a page of the manual, or list the pages."""
    folder = SHIPPED / "docs"
    pages = {path.stem: path.read_text("utf-8") for path in sorted(folder.glob("*.md"))}
    if page is None:
        width = max(map(len, pages))
        for name, text in pages.items():
            print(f"{name:{width}}  {text.splitlines()[0].removeprefix('# ')}")
        print(f"\nThe files and their diagrams are in {folder}")
    elif page in pages:
        print(pages[page], end="")
    else:
        raise FacelatchError(f"the manual has no page {page!r}. It has: {', '.join(pages)}.")
