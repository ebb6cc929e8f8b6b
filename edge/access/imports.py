"""Taking in people from a bundle or a backup, without ever undoing a revocation."""

from collections.abc import Collection

from msgspec.structs import replace

from edge.access.rules import Entry, Person, Rules, Standing, mark


def with_bundle(rules: Rules, names: Collection[str]) -> Rules:
    """The first bundle's faces are allowed. Later, a face under a new name waits for the owner."""
    faces = {name for name in names if not rules.has_forgotten(name)}
    people = dict.fromkeys(sorted(faces), Person()) | rules.people
    for name, person in people.items():
        if name not in faces:
            people[name] = replace(person, face="none")
        elif person.face == "none":
            people[name] = replace(person, face="waiting" if rules.had_bundle else "allowed")
    return replace(rules, people=people, had_bundle=True)


def with_backup(rules: Rules, backup: Rules) -> Rules:
    """The backup's rules, but for whatever this door has since taken away or changed."""
    same_door = rules.salt == backup.salt
    merged = replace(
        backup,
        generation=max(rules.generation, backup.generation),
        forgotten=rules.forgotten | backup.forgotten,
        erasing=rules.erasing,
        withdrawn=rules.withdrawn | backup.withdrawn,
        holidays=rules.holidays | backup.holidays,
        lockdown=rules.lockdown or backup.lockdown,
        hold=None,
        hold_schedule=rules.hold_schedule if same_door else backup.hold_schedule,
        clock_word=rules.clock_word,
        had_bundle=rules.had_bundle or backup.had_bundle,
    )
    people: dict[str, Person] = {}
    here = {card: name for name, person in rules.people.items() for card in person.cards}
    for name in backup.people | rules.people:
        ours, theirs = rules.people.get(name), backup.people.get(name)
        if ours and not same_door:
            ours = replace(ours, pin=None)  # hashed with another salt
        if theirs:
            kept = (
                c for c in theirs.cards if c not in rules.withdrawn and here.get(c, name) == name
            )
            theirs = replace(theirs, cards=tuple(kept))
        # Someone whom the owner has forgotten and then added again is no longer forgotten.
        if same_door and ours and ours.changed > backup.generation:
            merged = replace(merged, forgotten=merged.forgotten - {mark(name)})
        person = _newer(ours, theirs, same_door=same_door)
        if not merged.has_forgotten(name):
            people[name] = person
        elif ours:
            merged = replace(merged, erasing=merged.erasing | {name})
    return replace(merged, people=people)


def _newer(ours: Person | None, theirs: Person | None, *, same_door: bool) -> Person:
    if ours is None or theirs is None:
        return ours or theirs or Person()
    # A door that was set up afresh counts its changes from nothing, so any limit on it stands.
    person = ours if same_door and ours.changed >= theirs.changed else theirs
    if not same_door and ours.changed:
        person = replace(
            theirs,
            schedule=ours.schedule or theirs.schedule,
            starts=max(filter(None, (ours.starts, theirs.starts)), default=None),
            ends=min(filter(None, (ours.ends, theirs.ends)), default=None),
            entry=theirs.entry if ours.entry is Entry.ANY else ours.entry,
            cards=tuple(dict.fromkeys(theirs.cards + ours.cards)),
        )
    standing = max(ours.standing, person.standing, key=list(Standing).index)
    if standing is Standing.REVOKED:
        person = replace(person, cards=(), pin=None)
    return replace(person, standing=standing)
