"""Taking in people from a bundle or a backup, without ever undoing a revocation."""

from collections.abc import Collection

from msgspec.structs import replace

from edge.domain.rules import Entry, Person, Rules, Standing, mark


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


def with_face(rules: Rules, name: str) -> Rules:
    """The owner has added this face at the door, which is approval enough."""
    return replace(rules, people=rules.people | {name: replace(rules.people[name], face="allowed")})


def with_backup(rules: Rules, backup: Rules) -> Rules:
    """The backup's rules, but for whatever either side has taken away, or this door has changed."""
    same_door = rules.door == backup.door
    merged = replace(
        rules,
        salt=backup.salt,
        forgotten=rules.forgotten | backup.forgotten,
        withdrawn=rules.withdrawn | backup.withdrawn,
        holidays=rules.holidays | backup.holidays,
        lockdown=rules.lockdown or backup.lockdown,
        hold=None,
        hold_schedule=rules.hold_schedule if rules.salt == backup.salt else backup.hold_schedule,
        had_bundle=rules.had_bundle or backup.had_bundle,
        lost=False,
    )
    holders = {card: name for name, person in rules.people.items() for card in person.cards}
    people: dict[str, Person] = {}
    for name in backup.people | rules.people:
        ours = rules.people.get(name)
        if same_door and ours and ours.changed > backup.generation:  # added again since
            merged = replace(merged, forgotten=merged.forgotten - {mark(name)})
        if not merged.has_forgotten(name):
            person = _merged(name, rules, backup)
            gone = rules.withdrawn if same_door else merged.withdrawn
            cards = (c for c in person.cards if c not in gone and holders.get(c, name) == name)
            people[name] = replace(person, cards=tuple(cards))
        elif ours:
            merged = replace(merged, erasing=merged.erasing | {name})
    return replace(merged, people=people)


def _merged(name: str, rules: Rules, backup: Rules) -> Person:
    ours, theirs = rules.people.get(name), backup.people.get(name)
    same_salt = rules.salt == backup.salt
    if ours is None:
        return replace(backup.people[name], changed=0)
    if theirs is None:
        return ours if same_salt else replace(ours, pin=None)
    if rules.door == backup.door and same_salt and ours.changed >= theirs.changed:
        person = ours
    else:
        # Two doors' changes cannot be put in order, so any limit that was set here stands.
        person = _limited(theirs, ours, same_salt=same_salt) if ours.changed else theirs
        face = ours.face if same_salt and ours.face != "allowed" else person.face
        person = replace(person, face=face, changed=ours.changed)
    standing = max(ours.standing, theirs.standing, key=list(Standing).index)
    if standing is Standing.REVOKED:
        person = replace(person, cards=(), pin=None)
    return replace(person, standing=standing)


def _limited(theirs: Person, ours: Person, *, same_salt: bool) -> Person:
    return replace(
        theirs,
        schedule=ours.schedule or theirs.schedule,
        starts=max(filter(None, (ours.starts, theirs.starts)), default=None),
        ends=min(filter(None, (ours.ends, theirs.ends)), default=None),
        entry=theirs.entry if ours.entry is Entry.ANY else ours.entry,
        cards=tuple(dict.fromkeys(theirs.cards + ours.cards)),
        pin=None if same_salt and ours.pin != theirs.pin else theirs.pin,
        consent=ours.consent or theirs.consent,
    )
