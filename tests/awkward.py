"""Ids and titles that naive code mangles, and what a spreadsheet's CSV must hold for them."""

FORMULAS = ["=1+1", "+1", "-1+1", "@SUM(A1)", '=a,"b"']
AWKWARD = [
    *FORMULAS,
    "NA",
    "nan",
    "007",
    "7",
    "-7",
    "1.0",
    "<b>",
    "a,b",
    'a"b',
    "a\nb",
    "a\rb",
    "a\r\nb",
    "é",
]


def guarded(text):
    return f"'{text}" if text in FORMULAS else text
