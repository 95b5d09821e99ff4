"""A command's results on standard output, as tables or as JSON."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Column, Table


def show_report(
    report: dict[str, Any] | None, show: Callable[[dict[str, Any]], None], as_json: bool
) -> None:
    """Print a report as JSON, or else with `show`. None means that the work was interrupted."""
    if report is None:
        raise click.Abort
    if as_json:
        click.echo(json.dumps(report))
    else:
        show(report)


def show_table(
    title: str, rows: Mapping[str, Mapping[str, Any]], columns: Mapping[str, tuple[str, str]]
) -> None:
    """Print a table.

    `columns` gives each key's heading and format. A row that lacks one is left out.
    """
    table = Table(Column(no_wrap=True), box=box.SIMPLE_HEAD, collapse_padding=True)
    for heading, _ in columns.values():
        table.add_column(heading, justify="right")
    for name, row in rows.items():
        if columns.keys() <= row.keys():
            cells = ((row[key], style) for key, (_, style) in columns.items())
            texts = ("unknown" if v is None else format(v, style) for v, style in cells)
            table.add_row(name, *texts)
    Console(markup=False, highlight=False).print(title, table)
