"""Where one door speaks and listens."""

from dataclasses import dataclass

HOME_ASSISTANT_STATUS = "homeassistant/status"
ONLINE, OFFLINE = "online", "offline"


@dataclass(frozen=True)
class Topics:
    door_id: str

    @property
    def device(self) -> str:
        return f"facelatch_{self.door_id}"

    @property
    def availability(self) -> str:
        return self.state("availability")

    @property
    def echo(self) -> str:
        return self.state("echo")

    def state(self, entity: str) -> str:
        return f"facelatch/{self.door_id}/{entity}"

    def command(self, entity: str) -> str:
        return f"{self.state(entity)}/set"

    def discovery(self, component: str, entity: str) -> str:
        return f"homeassistant/{component}/{self.device}/{entity}/config"
