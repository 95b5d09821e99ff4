"""The soak's results as tables."""

from typing import Any

import click

from workbench.tables import show_table

_FATES = ("stored", "arrived", "erased", "lost", "doubled", "unerased")
_MEMORY = {"anonymous_mb": ("anonymous", ".0f"), "resident_mb": ("resident", ".0f")}


def show(results: dict[str, Any]) -> None:
    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in counts.items()) or "none"

    click.echo("{hours:g} simulated hours; the gate saw {frames_seen:,} frames".format(**results))
    click.echo(f"Kills: {listed(results['kills'])}. Link faults: {listed(results['link'])}")
    columns = {key: (key, ",") for key in _FATES}
    show_table("Records", results["records"], columns)
    click.echo(
        "{erasures} erasures; {views_rendered} views rendered by the glasses".format(**results)
    )
    click.echo(f"Corrections: {listed(results['corrections']).replace('_', ' ')}")
    click.echo(f"The databases are {'sound' if results['databases_sound'] else 'DAMAGED'}")
    click.echo(f"Tracebacks in the logs: {results['tracebacks']}")
    hours = {f"hour {number}": hour for number, hour in enumerate(results["memory"], 1)}
    show_table("Peak memory of the device's processes, MB", hours, _MEMORY)
    if "core" in results:
        click.echo(
            "{core:.1%} of a core; {written_mb_per_hour:.0f} MB written an hour".format(**results)
        )
