"""Workbooks, and the sheet that holds the table."""

import io
import zipfile

lazy from python_calamine import CalamineError, CalamineWorkbook

from blendrec.errors import BlendrecError
from blendrec.reading.choosing import USUAL_NAMES, choose
from blendrec.reading.names import plain, roles_in
from blendrec.reading.options import FileOptions
from blendrec.reading.source import Source
from blendrec.reading.typed import Sheet

WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}


def is_workbook(data: bytes) -> bool:
    return bool(WORKBOOK_PARTS & set(zipfile.ZipFile(io.BytesIO(data)).namelist()))


def open_sheet(name: str, data: bytes, options: FileOptions, holds: str) -> Source:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {}
        for title in book.sheet_names:
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            cells = sheet.to_python(skip_empty_area=False)
            sheets[title] = Sheet(f"{name} (sheet {title})", cells, options)
    except CalamineError as error:
        raise BlendrecError(f"{name}: cannot read the workbook: {error}.") from None
    titles = list(sheets)
    if options.sheet is None:
        role = {"ratings": "rating", "pairs": "user", "titles": "title"}[holds]
        filled = [title for title in titles if sheets[title].head]
        tables = [t for t in filled if any(len(row.filled) > 1 for row in sheets[t].head)]
        headed = [
            title
            for title in tables
            if plain(title) in USUAL_NAMES[holds]
            or any({"item", role} <= roles_in(row.cells) for row in sheets[title].head)
        ]
        titles = headed or tables or filled
    return sheets[choose(name, titles, "sheet", options.sheet, holds)]
