"""Names for the array types that cross module borders."""

from typing import Any

from numpy.typing import NDArray

# Values are float32 and indices int32 unless a docstring says otherwise. The aliases name the
# role, because NumPy's stubs lose the width in most arithmetic.
Floats = NDArray[Any]
Ints = NDArray[Any]
Mask = NDArray[Any]
