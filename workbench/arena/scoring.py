"""The grading of a round, by the benchmark's own rules."""

import asyncio
import re
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from saccade.errors import SaccadeError
from saccade.folder import Folder
from workbench.arena.formats import Check, Choice
from workbench.arena.sandbox import SCRATCH_BYTES, Confinement, Sandbox
from workbench.arena.scenarios import Scenario

MEMORY_BYTES = 2 * 2**30
PROCESSES = 64
_DETAIL_CHARS = 1000

_STATED = (
    r"\\(?:bbox|boxed)\{\s*(?:\\\w+\{)?([A-Za-z])\s*\}",
    r"(?m)^\W*(?i:answer)\W*:\W*([A-Z])\b(?<!I)",
    r"(?i:the answer is)\W*([A-Z])\b",
)
_LACKING = re.compile(r"No module named '([\w.]+)'")
_SEARCH = "import re, sys; sys.exit(not re.search(sys.argv[1], sys.stdin.read()))"


class BrokenChecker(SaccadeError):
    """The error for a checker that would fail any agent. Its round is not scored."""


@dataclass(frozen=True)
class Grade:
    """Whether a round was passed, with the checker's output or the letter that was chosen."""

    passed: bool
    detail: str = ""


def letter_in(reply: str, options: Choice) -> str | None:
    for pattern in _STATED:
        if match := re.search(pattern, reply):
            return match[1].upper()
    lone = re.findall(r"\b[A-Z]\b", reply[-300:])
    return next((letter for letter in reversed(lone) if letter in options.options), None)


def grade_choice(reply: str, choice: Choice) -> Grade:
    letter = letter_in(reply, choice)
    return Grade(letter in choice.answer, f"chose {letter}" if letter else "chose no option")


def command_for(scenario: Scenario, check: Check, workspace: Path) -> list[str]:
    """Return the checker's arguments.

    Placeholders are filled in after splitting, so that a path with a space stays one argument.
    """
    spec = scenario.spec
    values = {
        "eval_dir": spec.parent if scenario.older else spec,
        "agent_id": spec.name if scenario.older else ".",
        "workspace": workspace,
    }
    placeholder = re.compile(rf"\$\{{({'|'.join(values)})\}}")
    words = shlex.split(check.command)
    first, *rest = (placeholder.sub(lambda m: str(values[m[1]]), word) for word in words)
    return [sys.executable if first in ("python", "python3") else first, *rest]


async def run_check(scenario: Scenario, check: Check, files: Folder, sandbox: Sandbox) -> Grade:
    """Run the checker on a copy of the workspace, so that it cannot leave answers for the agent."""
    limits = ["prlimit", f"--as={MEMORY_BYTES}", f"--fsize={SCRATCH_BYTES}", "--core=0"]
    if sandbox.enabled:  # outside the sandbox, the user's own processes would count too
        limits.append(f"--nproc={PROCESSES}")
    with tempfile.TemporaryDirectory(prefix="saccade-check-") as temporary:
        original, copy = Path(temporary, "original"), Path(temporary, "workspace")
        await asyncio.to_thread(files.copy_to, Folder(original))
        await asyncio.to_thread(copy.mkdir)
        confinement = Confinement(
            copy,
            check.timeout,
            readable=[scenario.spec, scenario.data, original],
            scratch=[copy],
            environment={"OMP_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"},
        )
        copying = ["sh", "-c", 'cp -R "$0/." . && exec "$@"', str(original)]
        command = [*copying, *limits, *command_for(scenario, check, copy)]
        ran = await sandbox.run(command, confinement)
        detail = f"{ran.output}\n{ran.errors}".strip()[-_DETAIL_CHARS:]
        if (lacking := _LACKING.search(ran.errors)) and ran.status != check.expect_exit:
            await asyncio.to_thread(_refuse_if_a_package, lacking[1], scenario)
        wanted = "" if check.expect_stdout_regex is True else check.expect_stdout
        passed = ran.status == check.expect_exit and wanted in ran.output
        if passed and check.pattern:  # a search can take for ever, so it runs in the sandbox too
            search = [*limits, sys.executable, "-I", "-c", _SEARCH, check.pattern]
            passed = (await sandbox.run(search, confinement, ran.output)).status == 0
    return Grade(passed, detail or f"it ended with status {ran.status}")


def _refuse_if_a_package(module: str, scenario: Scenario) -> None:
    """Raise BrokenChecker for a missing module, unless the agent was asked to write it."""
    if not any(module.partition(".")[0] in each.question for each in scenario.rounds):
        raise BrokenChecker(f"a checker of {scenario.id} needs the module {module}: install it")
