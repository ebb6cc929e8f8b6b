"""The soak's long runs, on a small scale."""

import json

from benchmarks.soak.journal import time_queries


def run(board, module, *arguments):
    process = board.python("-m", f"benchmarks.soak.{module}", board.folder, *arguments)
    output, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors
    return json.loads(output)


def test_kills_lose_no_acknowledged_change(board):
    counts = run(board, "kills", 36)
    assert counts["kills"] == 36
    assert counts["acknowledged"] >= 36


def test_frames_and_events_leave_memory_flat(board, orl_household):
    clips = orl_household.resident_clip, orl_household.stranger_clip
    figures = run(board, "memory", orl_household.bundle, 5000, 5000, *clips)
    assert figures["events"] >= figures["frames"] == 5000
    assert figures["faces admitted"] == 3
    assert figures["objects gained"] < 1000  # one for each frame or event would be 3,000
    assert figures["megabytes gained"] < 20  # the frames of one visit


def test_the_log_finds_rare_values_among_many(board):
    answers = time_queries(board, 30_000)
    assert {name: answer.lines for name, answer in answers.items()} == {
        "newest": 50,
        "frequent person": 50,
        "rare person": 1,
        "person with no entry of the kind": 0,
        "person who never came": 0,
        "frequent kind": 50,
        "rare kind": 1,
        "absent kind": 0,
        "oldest day": 1,
        "one day": 50,
        "absent time": 0,
    }
    assert max(answer.seconds for answer in answers.values()) < 10  # generous, for a busy machine
