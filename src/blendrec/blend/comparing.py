"""Which blends to compare, and which models to select members from."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints, field_validator

from blendrec.blend import BLENDERS
from blendrec.blend.base import known_method
from blendrec.settings import Settings

SUBSET_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"

Method = Annotated[str, AfterValidator(known_method)]
Name = Annotated[str, StringConstraints(pattern=f"^{SUBSET_NAME}$")]
Models = Annotated[list[str], Field(min_length=1)]


class CompareSettings(Settings):
    methods: list[Method] = Field(
        [name for name in BLENDERS if name != "xgboost"],
        min_length=1,
        description="Tried on the blend's members.",
    )
    subsets: dict[Name, Models | None] = Field({}, description="Other sets of members, by name.")
    subset_methods: list[Method] = Field(
        ["linear", "ridge", "lasso"], description="Tried on each subset."
    )
    candidates: Models | Literal["all"] = Field("all", description="For forward selection.")
    max_members: int = Field(20, ge=1, description="Steps of forward selection.")

    @field_validator("subsets")
    @classmethod
    def _not_blend(cls, subsets: dict[str, list[str] | None]) -> dict[str, list[str] | None]:
        if "blend" in subsets:
            raise ValueError("`blend` stands for `blend.members`, so choose another name")
        return subsets

    def blends(self) -> list[tuple[str, str]]:
        """Each method and subset to score."""
        names = [name for name, members in self.subsets.items() if members is not None]
        others = {(method, name) for method in self.subset_methods for name in names}
        return sorted(others | {(method, "blend") for method in self.methods})
