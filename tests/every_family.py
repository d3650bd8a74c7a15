"""Quick settings for each family, and for the default config's models."""

from importlib.util import find_spec

from blendrec.config import preset
from blendrec.models import FAMILIES
from blendrec.settings import merged

# A family that is not listed here is tested with its defaults.
QUICK = {
    "svd": {"rank": 2},
    "als": {"rank": 2},
    "funksvd": {"rank": 2, "epochs": 30},
    "bfm": {"rank": 4, "iterations": 30, "implicit": ["user", "item"]},
    "myfm": {"rank": 2, "iterations": 20, "implicit": ["user", "item"]},
    "scsr": {"iterations": 2},
    "deeprec": {"layers": [16], "epochs": 20, "learning_rate": 0.01, "device": "cpu"},
    "lightgcn": {"rank": 4, "layers": 1, "epochs": 30, "device": "cpu"},
}
DEFAULTS = {name: preset(None)["models"][name] for name in preset(None)["blend"]["members"]}
SHORT_CHAINS = {name: {"iterations": 30} for name in DEFAULTS if DEFAULTS[name]["family"] == "bfm"}
NO_RANKERS = {"rankers": dict.fromkeys(preset(None)["rankers"])}  # Where lists do not matter.
MODELS = {
    family: {"family": family} | QUICK.get(family, {})
    for family, entry in FAMILIES.items()
    if entry.environment != "torch" or find_spec("torch")
} | merged(DEFAULTS, SHORT_CHAINS)
