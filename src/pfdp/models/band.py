"""The scores that are too near a model's threshold to rely on."""

from dataclasses import dataclass

from pfdp import arguments


@dataclass(frozen=True)
class Band:
    """Those strictly between `low` and `high`. By default there are none."""

    low: float = 0
    high: float = 0

    def __post_init__(self) -> None:
        arguments.number(self.low, "the uncertain band's start", 0, 1)
        arguments.number(self.high, "the uncertain band's end", self.low, 1)

    def holds(self, score: float) -> bool:
        return bool(self.low < score < self.high)

    def to_json(self) -> dict[str, float]:
        return {"low": self.low, "high": self.high}
