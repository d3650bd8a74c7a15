"""The settings of recommendation lists."""

from typing import Literal

from pydantic import Field

from blendrec.settings import Settings

Order = Literal["chance", "rating"]


class PickerSettings(Settings):
    like: float | None = Field(None, description="The lowest rating that counts as liked.")
    head: int = Field(2048, ge=1, description="How many of the most popular items EASE covers.")
    ridge: float | None = Field(None, gt=0, description="EASE's penalty; unset is 0.7·√pairs.")


class RecommendSettings(Settings):
    n: int = Field(10, ge=1)
    order: Order = "chance"
    picker: PickerSettings = Field(default_factory=PickerSettings)
