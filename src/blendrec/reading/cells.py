"""What the cells of one column of features hold: numbers, dates, lists, categories or text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.arrays import Floats, Ints
from blendrec.reading.columns import looks_like_times
from blendrec.reading.header import NO_VALUE
from blendrec.reading.numbers import parse_numbers
from blendrec.reading.table import as_mask

MOSTLY = 0.9  # The share of cells that must fit a kind. The others count as empty.
SAMPLE = 20_000  # Cells that decide a column's kind.
MOST_WORDS = 4  # In a category or an entry of a list, on average.
FEWEST_DIMENSIONS = 4  # Of an embedding.
TRUE, FALSE = ["1", "true", "yes", "y", "t", "x"], ["0", "false", "no", "n", "f"]
BLANK = rf"(?i)^\s*({'|'.join(map(re.escape, sorted(NO_VALUE - {'none'})))})\s*$"
YEAR = r"\s*[(\[](?P<year>1[5-9]\d\d|20\d\d)[)\]]"

_AMOUNT = r"^(?P<before>[$€£¥]?) ?(?P<number>[-−+]?[\d.,]*\d) ?(?P<after>[%$€£\pL]{0,8})$"
_SPACED = r"^\D{0,2}\d{1,3}([ '’]\d{3})+([.,]\d+)?\D{0,9}$"


def share(texts: pa.Array, pattern: str) -> float:
    return float(as_mask(pc.match_substring_regex(texts, pattern)).mean())


def _sets_off_thousands(texts: pa.Array, mark: str, decimal: str) -> bool:
    marked = texts.filter(pc.match_substring_regex(texts, rf"\d\{mark}\d"))
    grouped = rf"^-?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{decimal}\d+)?$"
    return len(marked) > 0 and share(marked, grouped) == 1


def amounts(texts: pa.Array, decimal: str | None) -> Floats:
    """Numbers, with any thousands marks, and with a unit if all have the same one."""
    texts = pc.utf8_normalize(texts, "NFKC")
    joined = pc.replace_substring_regex(texts, "[ '’]", "")
    texts = pc.if_else(pc.match_substring_regex(texts, _SPACED), joined, texts)
    before, number, after = pc.extract_regex(texts, _AMOUNT).flatten()
    if all(len(set(unit.drop_null().unique().to_pylist()) - {""}) < 2 for unit in (before, after)):
        texts = pc.coalesce(number, texts)
    commas = decimal == "," or share(texts, r"\d,\d|\.\d+\.") > 0
    if decimal != "," and _sets_off_thousands(texts, ",", "."):
        texts = pc.replace_substring(texts, ",", "")
    elif decimal != "." and commas and _sets_off_thousands(texts, ".", ","):
        texts = pc.replace_substring(texts, ".", "")
    numbers = parse_numbers(texts)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def entries(texts: pa.Array) -> pa.Array:
    """Lists with a bar between their entries, however they were written."""
    quoted = pc.replace_substring_regex(texts, r"""^[\[{(]+['"]?|['"]?[\]})]+$""", "")
    quoted = pc.replace_substring_regex(quoted, r"""['"],?\s+['"]|['"],['"]""", "|")
    texts = pc.if_else(pc.match_substring_regex(texts, r"^[\[{].*[\]}]$"), quoted, texts)
    mark = next((mark for mark in "|;," if share(texts, rf"\{mark}") > 0.02), "|")
    return pc.replace_substring_regex(texts, rf"\s*[|\{mark}]\s*", "|")


def vectors(texts: pa.Array) -> Floats:
    """A row for each text such as `[0.1, 0.2]`; NaN if it has not as many numbers as most."""
    lists = pc.split_pattern_regex(pc.utf8_trim(texts, "[](){} \n"), r"[\s,;|]+")
    lengths = pc.list_value_length(lists).to_numpy()
    width = int(np.bincount(lengths).argmax())
    matrix = np.full((len(texts), width), np.nan, np.float32)
    numbers = parse_numbers(pc.list_flatten(lists.filter(lengths == width)))
    matrix[lengths == width] = numbers.reshape(-1, width)
    return matrix


def years(texts: pa.Array) -> Floats:
    """Of texts such as `Heat (1995)`; the last year counts."""
    (found,) = pc.extract_regex(texts, f"(?s).*{YEAR}").flatten()
    return found.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _mean_words(texts: pa.Array) -> float:
    return float(pc.mean(pc.count_substring(texts, " ")).as_py()) + 1


def _is_embedding(sample: pa.Array) -> bool:
    numbers = share(sample, r"^[-+\d.,;|eE\s\[\](){}]+$") >= MOSTLY
    fractions = numbers and share(sample, r"\d\.\d") > 0.5
    return fractions and vectors(sample).shape[1] >= FEWEST_DIMENSIONS


def _is_list(sample: pa.Array) -> bool:
    lists = entries(sample)
    parts = pc.list_flatten(pc.split_pattern(lists, "|"))
    marked = share(sample, r"\||^\[.*\]$") > 0.02
    repeated = 2 * len(parts.unique()) < len(parts)
    several = share(lists, r"\|")
    plausible = marked or several > 0.5 or (several > 0.02 and repeated)
    return plausible and _mean_words(parts) <= MOST_WORDS


def _repeated(texts: pa.Array, codes: Ints) -> float:
    """The share of cells that another cell equals, in any letter case."""
    codes = pc.utf8_lower(texts).dictionary_encode().indices.to_numpy()[codes]
    return float(np.mean(np.bincount(codes)[codes] > 1))


def kind_of(texts: pa.Array, codes: Ints, decimal: str | None) -> str:
    """Of the cells `texts[codes]`, none of them empty. `links` and `codes` are of no use."""
    sample = pc.utf8_lower(texts.take(codes[:: 1 + len(codes) // SAMPLE]))
    if pc.all(pc.is_in(sample, pa.array(TRUE + FALSE, sample.type))).as_py():
        return "flag"
    if np.isfinite(amounts(sample, decimal)).mean() >= MOSTLY:
        return "number"
    if looks_like_times(sample[:200].to_pylist()):
        return "date"
    if share(sample, r"^(https?://|www\.|/)\S*$") > 0.5:
        return "links"
    if _is_embedding(sample[:200]):
        return "embedding"
    if _is_list(sample):
        return "list"
    words = _mean_words(sample)
    if words <= MOST_WORDS and _repeated(texts, codes) >= (0.3 if words > 1.1 else 0.05):
        return "category"
    return "text" if words > 1.1 or share(sample, r"[\p{Han}\p{Thai}]") > 0.5 else "codes"
