"""The benchmarks of the answers' accuracy."""

import tempfile
from pathlib import Path

import click

from saccade.commands import PATH, json_option, run_until_stopped
from saccade.errors import SaccadeError
from workbench.bench.cli.options import videos_in
from workbench.tables import show_report


@click.command()
@click.argument("data", type=PATH)
@click.option("--only", metavar="SET", multiple=True, help="Run this set; give it again for more.")
@click.option("--held-out", is_flag=True, help="Leave out the receipts and barcodes tuned on.")
@click.option("--baseline/--no-baseline", default=True, help="Also ask the embedded model alone.")
@click.option("--keep", type=PATH, help="A folder for the answers, from which a run goes on.")
@json_option
def perception(
    data: Path,
    only: tuple[str, ...],
    held_out: bool,
    baseline: bool,
    keep: Path | None,
    as_json: bool,
) -> None:
    """Score reading, declining and finding through a real bridge, with the default models.

    DATA has video/ and the sets' folders. The sets are receipts, pages, photos, barcodes, things
    and episodic.
    """
    from workbench.bench.perception import run
    from workbench.bench.perception.cases import SETS, load_cases

    if unknown := {*only} - {*SETS}:
        raise SaccadeError(f"there is no set {unknown.pop()}: choose from {', '.join(SETS)}")
    cases = [case for name in only or SETS for case in load_cases(data, name, held_out)]
    setups = [run.SACCADE, run.ALONE] if baseline else [run.SACCADE]
    with tempfile.TemporaryDirectory(prefix="saccade-perception-") as folder:
        results = run_until_stopped(run.measure(cases, keep or Path(folder), setups))
    show_report(results, run.show, as_json)


@click.command()
@click.argument("videos", type=PATH)
@click.option("--keep", type=PATH, help="A new folder for the logs, and the keyframes that fired.")
@json_option
def watches(videos: Path, keep: Path | None, as_json: bool) -> None:
    """Set standing watches by voice, play videos to the real programs, and ask for a summary.

    It takes somewhat longer than the videos do.
    """
    from workbench.bench.watches import run

    with tempfile.TemporaryDirectory(prefix="saccade-watches-") as folder:
        results = run_until_stopped(
            run.measure(videos_in(videos), (keep or Path(folder)).absolute())
        )
    show_report(results, run.show, as_json)


COMMANDS = (perception, watches)
