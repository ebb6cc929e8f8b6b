"""What every Python that the door runs on must be able to load."""

import importlib
import pkgutil
import typing

import msgspec

import edge


def test_every_module_of_the_door_loads_and_so_do_its_messages():
    """From Python 3.14, a faulty annotation goes unnoticed until a message is first decoded."""
    names = [module.name for module in pkgutil.walk_packages(edge.__path__, "edge.")]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    messages = {value for value in values if isinstance(value, type(msgspec.Struct))}
    fields = {message.__name__: typing.get_type_hints(message) for message in messages}
    assert "entries" in fields["Log"]
