import pytest

from tests.service.test_commands import Owner


@pytest.fixture(scope="session")
def household_state(once, orl_household):
    """To copy. Of its three people, the door has templates and no portraits."""

    def install(state):
        Owner(state)("install", orl_household.bundle)
        return state

    return once("household-state", install)
