"""Renders tables as aligned text, Markdown, CSV or JSON."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bootstrap_tn.evaluation.statistics import Proportion

_RATE_DECIMALS = 6
_MARKDOWN_SYNTAX_PATTERN = re.compile(r"[\\|<>*_`\[\]&~$]")
# Matches text that a spreadsheet would evaluate as a formula, or convert to a number or a date.
_SPREADSHEET_VALUE_PATTERN = re.compile(r"\s*[-=+@\d]|[\t\r]")

type Cell = str | int | float | Proportion
type _Record = dict[str, str | int | float]


class Table(NamedTuple):
    header: Sequence[str]  # also the field names in CSV and JSON
    rows: Sequence[Sequence[Cell]]


def _format_cell(cell: Cell) -> str:
    return f"{cell:.3g}" if isinstance(cell, float) else str(cell)


def _tabulate_text(rows: list[list[str]], table_format: str, header: Sequence[str] = ()) -> str:
    from tabulate import tabulate  # imported late: normalizing does not need it

    # Cells may be user text such as `007` or `1.50`, which must not be parsed as numbers.
    return tabulate(rows, header, table_format, disable_numparse=True, preserve_whitespace=True)


def format_table(table: Table) -> str:
    """Return `table` as left-aligned columns of plain text."""
    # The header is passed as a row, since tabulate adds padding to a real header.
    return _tabulate_text([list(map(_format_cell, row)) for row in (table.header, *table.rows)], "plain")


def _format_markdown_cell(cell: Cell) -> str:
    return _MARKDOWN_SYNTAX_PATTERN.sub(r"\\\g<0>", " ".join(_format_cell(cell).split()))


def _format_markdown_table(table: Table) -> str:
    rows = [list(map(_format_markdown_cell, row)) for row in table.rows]
    return _tabulate_text(rows, "github", list(map(_format_markdown_cell, table.header)))


def _convert_to_records(table: Table) -> list[_Record]:
    """Return a record for each row. A `Proportion` becomes three fields: its count, total and rate."""
    records = []
    for row in table.rows:
        record: _Record = {}
        for name, cell in zip(table.header, row, strict=True):
            if isinstance(cell, Proportion):
                record[name] = cell.count
                record[f"{name} of"] = cell.total
                record[f"{name} rate"] = round(cell.value, _RATE_DECIMALS)
            else:
                record[name] = cell
        records.append(record)
    return records


def _escape_spreadsheet_cell(cell: str | int | float) -> str | int | float:
    """Return `cell` with a leading apostrophe if it is text that a spreadsheet would interpret."""
    return f"'{cell}" if isinstance(cell, str) and _SPREADSHEET_VALUE_PATTERN.match(cell) else cell


def _format_csv(tables: Mapping[str, Table]) -> str:
    """Return one sheet with the union of the columns of `tables`. Its first column has the table's name."""
    records = [
        {"table": name, **record} for name, table in tables.items() for record in _convert_to_records(table)
    ]
    columns = list(dict.fromkeys(column for record in records for column in record))
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_escape_spreadsheet_cell, columns))
    for record in records:
        writer.writerow(_escape_spreadsheet_cell(record.get(column, "")) for column in columns)
    return stream.getvalue().rstrip("\n")


def render_tables(tables: Mapping[str, Table], output_format: str) -> str:
    """Return `tables`, keyed by name, in `output_format`: text, markdown, csv or json."""
    match output_format:
        case "text":
            return "\n\n".join(map(format_table, tables.values()))
        case "markdown":
            return "\n\n".join(map(_format_markdown_table, tables.values()))
        case "csv":
            return _format_csv(tables)
        case "json":
            records = {name: _convert_to_records(table) for name, table in tables.items()}
            return json.dumps(records, ensure_ascii=False, indent=1)
    raise ValueError(f"output_format {output_format!r} is not one of text, markdown, csv, json")
