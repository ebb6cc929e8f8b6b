"""What a backup proposes: its newer records, but for whatever either side has taken away."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.credentials import Credential, Face
from edge.domain.groups import Group, Groups, group_named, has_group_hours, hours_of
from edge.domain.names import folded
from edge.domain.people import AuthMode, Person, Standing, Version
from edge.domain.rules import Hold, Rules
from edge.domain.schedule import NEVER


def is_news(rules: Rules, backup: Rules) -> bool:
    """Whether it may hold a change that the door has not taken in."""
    return not rules.includes(Version(backup.door, backup.generation))


def propose_backup(rules: Rules, backup: Rules, has_template: Callable[[str], bool]) -> Rules:
    """`has_template` says whether the door could still recognise a face id afterwards."""
    proposal = _with_tombstones(rules, backup) if is_news(rules, backup) else rules
    people = {person.id: person for person in proposal.people.values()}
    for theirs in backup.people.values():
        ours = people.get(theirs.id)
        is_gone = theirs.id in proposal.forgotten or _is_removed(theirs, proposal)
        if theirs != ours and not is_gone and (ours or not _forgotten_since(theirs, rules, backup)):
            if theirs.face and not has_template(theirs.face.id):
                theirs = replace(theirs, face=None)
            people[theirs.id] = _merged(ours, theirs, rules, backup) if ours else theirs
    groups, every_group = _groups(proposal, backup), backup.groups | rules.groups
    settled = (
        _in_groups(_with_free_credentials(person, proposal, people), groups, every_group)
        for person in people.values()
    )
    if not rules.has_site and (rules.lost or not rules.people):
        proposal = _with_site(proposal, backup)
    merged = backup.merged | {backup.door: backup.generation}
    return replace(
        _with_calendar(proposal, backup),
        people=proposal.people.updated(settled),
        groups=groups,
        merged=rules.merged | {d: max(n, rules.merged.get(d, 0)) for d, n in merged.items()},
        salt=rules.salt if rules.people.pin_salts else backup.salt,
        time_zone=(is_news(rules, backup) and backup.time_zone) or rules.time_zone,
        lockdown=rules.lockdown or backup.lockdown,
        hold=None,
        lost=False,
    )


def _forgotten_since(person: Person, rules: Rules, backup: Rules) -> bool:
    """By name: someone who was added afresh on a new card had another id there."""
    return any(
        rules.has_forgotten_name(n) and not backup.has_forgotten_name(n) for n in person.names
    )


def _is_removed(person: Person, rules: Rules) -> bool:
    """A code that the other side has since given a card or a face is a person, and stays."""
    return person.is_code and person.id in rules.removed


def _with_tombstones(rules: Rules, backup: Rules) -> Rules:
    rules = edits.forgotten(rules, [p for p in rules.people.values() if p.id in backup.forgotten])
    spent = [code.id for code in rules.people.codes() if _is_removed(code, backup)]
    return replace(
        rules,
        people=rules.people.updated(without=spent),
        removed=rules.removed | backup.removed,
        forgotten=rules.forgotten | backup.forgotten,
        withdrawn=rules.withdrawn | backup.withdrawn,
    )


def _has_seen(side: Rules, own: Version, other: Version) -> bool:
    """Whether a side's record, of version `own`, has the other side's last edit behind it. A
    restore that was withheld in part shows only in the records that it did take in."""
    return side.includes(other) or (own.door == other.door and own.generation >= other.generation)


def _with_site(rules: Rules, backup: Rules) -> Rules:
    """A new card takes the old one's place on its site."""
    if hub := backup.hub:  # less its invitations, which may have been used since
        joined = {key: door for key, door in hub.doors.items() if door.invited_until is None}
        return replace(rules, hub=replace(hub, doors=joined).with_epoch_closed(backup.generation))
    if own := backup.membership:
        # Its copy may lack revocations, so it has run out until a manifest comes, even the same.
        own = replace(own, shards=None, stamp=replace(own.stamp, serial=own.stamp.serial - 1))
        return replace(rules, membership=own, lease=Hold(0, "", 0, None))
    return rules


def _groups(rules: Rules, backup: Rules) -> dict[str, Group]:
    """Where each side has changed a group, it stays as it is here."""

    def is_newer(theirs: Group) -> bool:
        ours = rules.groups.get(theirs.id)
        return ours is None or (
            _has_seen(backup, theirs.version, ours.version)
            and not _has_seen(rules, ours.version, theirs.version)
        )

    newer = {key: group for key, group in backup.groups.items() if is_newer(group)}
    groups = {k: g for k, g in rules.groups.items() if k not in newer and k not in rules.removed}
    for key, group in newer.items():
        if key not in rules.removed:
            while group_named(groups, group.name):
                group = replace(group, name=f"{group.name} (restored)")
            groups[key] = group
    return groups


def _in_groups(person: Person, groups: Groups, every_group: Groups) -> Person:
    """Less those that are removed, which lifts no limit. It is no edit, and keeps the version."""
    if all(each in groups for each in person.groups):
        return person
    left = replace(person, groups=tuple(each for each in person.groups if each in groups))
    if left.schedule is None and not has_group_hours(left, groups):
        return replace(left, schedule=NEVER if has_group_hours(person, every_group) else None)
    return left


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
    if _has_seen(rules, ours.version, theirs.version):
        person = ours
    elif _has_seen(backup, theirs.version, ours.version):
        person = theirs
    else:
        person = _stricter(ours, theirs, rules, backup)
    standing = ours.standing.or_stricter(theirs.standing)
    face = _face(ours.face, theirs.face, theirs_is_newer=person is theirs)
    if face and ours.face and face.id == ours.face.id and not is_news(rules, backup):
        face = ours.face  # it may be waiting because its folder now shows somebody else
    if standing is Standing.REVOKED:
        person = replace(person, cards=(), pin=None)
    return replace(
        person,
        standing=standing,
        face=face,
        former_names=tuple(n for n in dict.fromkeys(ours.names + theirs.names) if n != person.name),
    )


def _stricter(ours: Person, theirs: Person, rules: Rules, backup: Rules) -> Person:
    """Each side has changed them, in no known order, so any limit that was set here stands."""
    if ours.is_code != theirs.is_code and (ours.spent_at, theirs.spent_at) != (None, None):
        # One side has made a person of the code. Spent, they would be hidden from every list.
        return replace(theirs, version=ours.version) if ours.is_code else ours
    is_unlimited = hours_of(ours, rules.groups) is None
    takes_hours = is_unlimited and (
        ours.schedule is None or hours_of(theirs, backup.groups) is not None
    )
    uses = [each.uses_left for each in (ours, theirs) if each.uses_left is not None]
    pin_was_removed = theirs.pin is not None and theirs.pin.salt == rules.salt
    person = replace(
        ours,
        schedule=theirs.schedule if takes_hours else ours.schedule,
        groups=tuple(dict.fromkeys(ours.groups + theirs.groups)) if is_unlimited else ours.groups,
        uses_left=min(uses, default=None),
        is_code=ours.is_code and theirs.is_code,
        spent_at=theirs.spent_at if ours.spent_at is None else ours.spent_at,
        member_id=ours.member_id or theirs.member_id,
        starts=max(filter(None, (ours.starts, theirs.starts)), default=None),
        ends=min(filter(None, (ours.ends, theirs.ends)), default=None),
        auth_mode=theirs.auth_mode if ours.auth_mode is AuthMode.ANY else ours.auth_mode,
        cards=tuple({card.number: card for card in theirs.cards + ours.cards}.values()),
        pin=ours.pin or (None if pin_was_removed else theirs.pin),
        consent=ours.consent or theirs.consent,
    )
    if person.starts and person.ends and person.ends <= person.starts:  # which no edit accepts
        person = replace(person, starts=ours.starts, ends=ours.ends)
    return person if person.spent_at is None else replace(person, groups=(), member_id=None)


def _face(ours: Face | None, theirs: Face | None, *, theirs_is_newer: bool) -> Face | None:
    """A trained face goes with the backup's bundle. One that was enrolled at the door gives way
    only to one that was enrolled later."""
    if ours is None or theirs is None:
        return ours or theirs
    if ours.id == theirs.id:
        return ours if ours.approved else theirs
    if ours.origin == theirs.origin:  # they differ only in what they were taught
        return theirs if theirs_is_newer else ours
    if ours.label is None and not (theirs_is_newer and theirs.label is None):
        return ours
    return theirs


def _with_free_credentials(person: Person, rules: Rules, merged: Mapping[str, Person]) -> Person:
    """Less the withdrawn cards, and whatever someone else here has and keeps in the merge. A card
    counts in each of its forms."""

    def rival(holder: Person | None) -> Person | None:
        return merged[holder.id] if holder and holder.id != person.id else None

    def is_free(credential: Credential | None) -> bool:
        if credential is None:
            return True
        rivals = filter(None, map(rival, rules.people.holders(credential)))
        return all(_keys(other).isdisjoint(credential.keys) for other in rivals)

    member_id = person.member_id
    other = rival(rules.people.member(member_id)) if member_id else None
    if member_id and other and folded(other.member_id or "") == folded(member_id):
        member_id = None
    return replace(
        person,
        member_id=member_id,
        cards=tuple(c for c in person.cards if rules.withdrawn.isdisjoint(c.keys) and is_free(c)),
        pin=person.pin if is_free(person.pin) else None,
        face=person.face if is_free(person.face) else None,
    )


def _keys(person: Person) -> set[str | bytes]:
    return {key for credential in person.credentials for key in credential.keys}
