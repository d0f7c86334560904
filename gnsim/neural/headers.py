"""Finding the table in a sheet: which rows are a title, a header and data."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from gnsim.errors import DataError
from gnsim.neural.sheets import MAX_CELLS, Cell, Sheet, read_sheet
from gnsim.neural.table import Table, parse_number

_SAMPLE = 200  # rows that show the shape of the table


def read_table(path: Path) -> Table:
    """Return the table in a file. Whatever is skipped, other than empty columns, is named in its notes."""
    sheet = read_sheet(path)
    header, start = _find_header(path, sheet)
    rows, numbers, notes = sheet.rows[start:], sheet.numbers[start:], list(sheet.notes)
    if above := sheet.numbers[: start if header is None else header]:
        notes.append(f"Skipped the text above the table: {_rows(above)}.")
    if gaps := sorted(set(range(numbers[0], numbers[-1])).difference(numbers)):
        notes.append(f"Skipped as empty: {_rows(gaps)}.")

    width = max(map(len, rows))
    if header is not None:
        titles = [" ".join(str(cell).split()) for cell in sheet.rows[header]]
        if width > len(titles):
            number, row = next(pair for pair in zip(numbers, rows, strict=True) if len(pair[1]) > len(titles))
            raise DataError(
                f"{path}, row {number} has {len(row)} cells, but the header in row {sheet.numbers[header]} "
                f"has {len(titles)}. Name every column; with decimal commas, separate cells by semicolons."
            )
        width = len(titles)
    if width * len(rows) > MAX_CELLS:
        raise DataError(f"{path} spans more than the limit of {MAX_CELLS:,} cells.")
    columns = [[row[index] if index < len(row) else "" for row in rows] for index in range(width)]
    filled = [index for index, column in enumerate(columns) if any(cell != "" for cell in column)]

    if header is None:
        names = {index: f"column{count}" for count, index in enumerate(filled, 1)}
        notes.append(f"There is no header, so the columns are named column1 to column{len(names)}.")
    else:
        names = {index: title for index, title in enumerate(titles) if title}
        # Such as the row numbers that pandas and R write.
        notes += [f"Skipped column {index + 1}, which has no name." for index in filled if index not in names]
    kept = [columns[index] for index in names]
    return Table(str(path), tuple(names.values()), kept, numbers, tuple(notes), sheet.separator == ";")


def _find_header(path: Path, sheet: Sheet) -> tuple[int | None, int]:
    """Return the positions in `sheet.rows` of the header, if there is one, and of the first row of data."""
    sample = sheet.rows[:_SAMPLE]
    numeric = [{at for at, cell in enumerate(row) if parse_number(cell) is not None} for row in sample]
    if not any(numeric):
        raise DataError(
            f"{path} has no rows of numbers. Cells must be separated by commas, semicolons or tabs."
        )
    # The first row with the usual pattern of numbers is surely data. Rows before it may be faulty data.
    usual = Counter(frozenset(columns) for columns in reversed(numeric) if columns).most_common(1)[0][0]
    first = next(index for index, columns in enumerate(numeric) if columns >= usual)
    headers = [index for index in range(first) if not numeric[index] and _filled(sample[index]) > 1]
    if not headers:
        return None, next(index for index, columns in enumerate(numeric) if columns)

    header = headers[-1]
    # A row of units, or of missing values, must not take the place of the names above it.
    adjacent = header - 1 in headers and sheet.numbers[header - 1] == sheet.numbers[header] - 1
    if adjacent and _filled(sample[header - 1]) >= _filled(sample[header]):
        raise DataError(
            f"{path}: rows {sheet.numbers[header - 1]} and {sheet.numbers[header]} both hold only text, so "
            "either could be the header. Keep one row of column names, with numbers right below it."
        )
    return header, header + 1


def _filled(row: Sequence[Cell]) -> int:
    return sum(cell != "" for cell in row)


def _rows(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - 10} more" if len(numbers) > 10 else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:10]))}{more}"
