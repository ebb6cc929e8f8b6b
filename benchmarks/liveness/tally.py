"""Counting what passed."""

from collections import Counter


class Tally:
    def __init__(self) -> None:
        self._tried: Counter[tuple[str, str]] = Counter()
        self._passed: Counter[tuple[str, str]] = Counter()

    def add(self, row: str, column: str, passed: bool) -> None:
        self._tried[row, column] += 1
        self._passed[row, column] += passed

    def show(self, title: str) -> None:
        print(title)
        for row in dict.fromkeys(row for row, _ in self._tried):
            cells = [key for key in self._tried if key[0] == row]
            counts = (f"{key[1]} {self._passed[key]}/{self._tried[key]}" for key in cells)
            print(f"  {row:34}", ", ".join(counts), flush=True)
