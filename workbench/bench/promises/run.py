"""The long run of the state machine."""

import logging
from contextlib import ExitStack
from unittest.mock import patch

import click
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from cloud_bridge.api import uploads
from workbench.bench.promises.machine import Promises
from workbench.tables import show_table

_STEPS_A_RUN = 150


def measure(steps: int, first_seed: int) -> dict[str, int]:
    """Take at least so many steps, and count their kinds. A broken promise raises an error."""
    options = settings(
        max_examples=min(max(steps // _STEPS_A_RUN, 1), 20),
        stateful_step_count=_STEPS_A_RUN,
        deadline=None,
        database=None,
        derandomize=False,
        phases=[Phase.generate],
        suppress_health_check=[*HealthCheck],
    )
    Promises.counts.clear()
    with ExitStack() as stack:
        logging.disable(logging.WARNING)  # every fault is logged, and they are all meant
        stack.callback(logging.disable, logging.NOTSET)
        # It bears on no promise, and would take a tenth of the time.
        stack.enter_context(patch.object(uploads, "image_descriptor", lambda picture: b"-"))
        while (taken := Promises.counts["steps"]) < steps:
            click.echo(f"{taken:,} of {steps:,} steps done", err=True)
            seeded = seed(first_seed + taken)(lambda: Promises())
            run_state_machine_as_test(seeded, settings=options)  # type: ignore[arg-type]
    return dict(Promises.counts.most_common())


def show(counts: dict[str, int]) -> None:
    rows = {event: {"count": count} for event, count in counts.items()}
    show_table("No promise was broken in", rows, {"count": ("", ",")})
