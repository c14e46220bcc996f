"""What gfxtune tells us, and how we say no."""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


class Failure(Exception):
    """The instance's source is to blame, as it is for any other exception."""

    status = 1  # gfxtune's exit statuses


class Refusal(Failure):
    """It cannot be done as asked."""

    status = 2


class MachineFault(Failure):
    status = 3


@dataclass(frozen=True)
class Device:
    arch: str
    name: str
    wave_size: int
    shared_limit: int
    cache: str  # the folder for compiled code

    @property
    def is_amd(self) -> bool:
        return self.arch.startswith("gfx")

    @property
    def sm(self) -> int:
        """90 on Hopper, and 0 on AMD."""
        return 0 if self.is_amd else int(self.arch.removeprefix("sm_"))
