"""The gate's settings. They come from the bridge with the bank, or from the device's own file."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from saccade.settings import AnySpelling, Section, override, setting

GateName = Literal["fixation", "handmade", "paper"]


class GateSettings(Section):
    """The `[gate]` table: which gate runs, how much it keeps, and the daily data budget."""

    name: Annotated[GateName, AnySpelling] = setting(
        "fixation", "handmade has no network; paper is VisualClaw's"
    )
    threshold: float = setting(1, "Above 1 keeps fewer frames. Not for paper", ge=0.1, le=10)
    refresh_minutes: float = setting(
        10, "A scene pictured longer ago is sent afresh", ge=0.1, le=60
    )
    daily_mb: float | None = setting(None, "The data budget on metered links", ge=0, le=1e6)

    def over(self, bank: Mapping[str, Any]) -> Self:
        """Return the bank's settings, overridden by those set here. Unknown keys are ignored."""
        known = {key: value for key, value in bank.items() if key in type(self).model_fields}
        return override(type(self)(), **known | self.model_dump(exclude_unset=True))
