"""What a backup proposes: its newer records, but for whatever either side has taken away."""

from collections.abc import Callable

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.credentials import Credential, Face
from edge.domain.group_edits import without_group
from edge.domain.groups import Group, group_named
from edge.domain.people import AuthMode, Person, Standing, Version
from edge.domain.rules import Rules


def propose_backup(rules: Rules, backup: Rules, has_template: Callable[[str], bool]) -> Rules:
    """`has_template` says whether the door could still recognise a face id afterwards."""
    is_news = not rules.includes(Version(backup.door, backup.generation))
    proposal = _with_tombstones(rules, backup) if is_news else rules
    people = {person.id: person for person in proposal.people.values()}
    for theirs in backup.people.values():
        ours = people.get(theirs.id)
        is_gone = theirs.id in proposal.forgotten or theirs.id in proposal.removed
        if not is_gone and (ours or not _forgotten_since(theirs, rules, backup)):
            if theirs.face and not has_template(theirs.face.id):
                theirs = replace(theirs, face=None)
            person = _merged(ours, theirs, rules, backup) if ours else theirs
            people[theirs.id] = _without_others_credentials(person, proposal)
    for person in people.values():
        cards = tuple(card for card in person.cards if card.number not in proposal.withdrawn)
        if cards != person.cards:
            people[person.id] = replace(person, cards=cards)
    merged = backup.merged | {backup.door: backup.generation}
    return replace(
        _with_calendar(proposal, backup),
        people=proposal.people.updated(people.values()),
        groups=_groups(proposal, backup),
        merged=rules.merged | {d: max(n, rules.merged.get(d, 0)) for d, n in merged.items()},
        salt=rules.salt if rules.people.pin_salts else backup.salt,
        time_zone=(is_news and backup.time_zone) or rules.time_zone,
        lockdown=rules.lockdown or backup.lockdown,
        hold=None,
        lost=False,
    )


def _forgotten_since(person: Person, rules: Rules, backup: Rules) -> bool:
    """By name: someone who was added afresh on a new card had another id there."""
    return any(
        rules.has_forgotten_name(n) and not backup.has_forgotten_name(n) for n in person.names
    )


def _with_tombstones(rules: Rules, backup: Rules) -> Rules:
    rules = edits.forgotten(rules, [p for p in rules.people.values() if p.id in backup.forgotten])
    for group_id in backup.removed & rules.groups.keys():
        rules = without_group(rules, rules.groups[group_id])
    spent = rules.people.updated(without=backup.removed)
    rules = replace(rules, people=spent, removed=rules.removed | backup.removed)
    forgotten, withdrawn = rules.forgotten | backup.forgotten, rules.withdrawn | backup.withdrawn
    return replace(rules, forgotten=forgotten, withdrawn=withdrawn)


def _groups(rules: Rules, backup: Rules) -> dict[str, Group]:
    """Where each side has changed a group, it stays as it is here."""
    groups = dict(rules.groups)
    for theirs in backup.groups.values():
        ours = groups.get(theirs.id)
        is_newer = ours and backup.includes(ours.version) and not rules.includes(theirs.version)
        if is_newer or not (ours or theirs.id in rules.removed):
            name = theirs.name
            while (namesake := group_named(groups, name)) and namesake.id != theirs.id:
                name += " (restored)"
            groups[theirs.id] = replace(theirs, name=name)
    return groups


def _with_calendar(rules: Rules, backup: Rules) -> Rules:
    if rules.includes(backup.calendar_version):
        return rules
    if not backup.includes(rules.calendar_version):  # each side has changed it
        return replace(rules, holidays=rules.holidays | backup.holidays)
    return replace(
        rules,
        holidays=backup.holidays,
        hold_schedule=backup.hold_schedule,
        calendar_version=backup.calendar_version,
    )


def _merged(ours: Person, theirs: Person, rules: Rules, backup: Rules) -> Person:
    if rules.includes(theirs.version):
        person = ours
    elif backup.includes(ours.version):
        person = theirs
    else:
        person = _stricter(ours, theirs, rules)
    standing = max(ours.standing, theirs.standing, key=list(Standing).index)
    if standing is Standing.REVOKED:
        person = replace(person, cards=(), pin=None)
    return replace(
        person,
        standing=standing,
        face=_face(ours.face, theirs.face, theirs_is_newer=person is theirs),
        former_names=tuple(n for n in dict.fromkeys(ours.names + theirs.names) if n != person.name),
    )


def _stricter(ours: Person, theirs: Person, rules: Rules) -> Person:
    """Each side has changed them, in no known order, so any limit that was set here stands."""
    source = theirs if ours.schedule is None and not ours.groups else ours
    uses = [each.uses_left for each in (ours, theirs) if each.uses_left is not None]
    pin_was_removed = theirs.pin is not None and theirs.pin.salt == rules.salt
    return replace(
        ours,
        schedule=source.schedule,
        groups=source.groups,
        uses_left=min(uses, default=None),
        spent_at=ours.spent_at or theirs.spent_at,
        member_id=ours.member_id or theirs.member_id,
        starts=max(filter(None, (ours.starts, theirs.starts)), default=None),
        ends=min(filter(None, (ours.ends, theirs.ends)), default=None),
        auth_mode=theirs.auth_mode if ours.auth_mode is AuthMode.ANY else ours.auth_mode,
        cards=tuple({card.number: card for card in theirs.cards + ours.cards}.values()),
        pin=ours.pin or (None if pin_was_removed else theirs.pin),
        consent=ours.consent or theirs.consent,
    )


def _face(ours: Face | None, theirs: Face | None, *, theirs_is_newer: bool) -> Face | None:
    """A trained face goes with the backup's bundle. One that was enrolled at the door gives way
    only to one that was enrolled later."""
    if ours is None or theirs is None:
        return ours or theirs
    if ours.id == theirs.id:
        return ours if ours.approved else theirs
    if ours.label is None and not (theirs_is_newer and theirs.label is None):
        return ours
    return theirs


def _without_others_credentials(person: Person, rules: Rules) -> Person:
    def is_free(credential: Credential | None) -> bool:
        holder = credential and rules.people.holder(credential.key)
        return not holder or holder.id == person.id

    member = rules.people.member(person.member_id or "")
    return replace(
        person,
        member_id=person.member_id if not member or member.id == person.id else None,
        cards=tuple(filter(is_free, person.cards)),
        pin=person.pin if is_free(person.pin) else None,
        face=person.face if is_free(person.face) else None,
    )
