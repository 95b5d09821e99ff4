"""A bubblewrap sandbox, in which someone else's program sees only what it is given."""

import asyncio
import os
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from saccade.errors import SaccadeError

MAX_OUTPUT_BYTES = 10_000_000
SCRATCH_BYTES = 512 * 2**20
SYSTEM_PATH = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd", "/etc/group"),
    *(f"{prefix}/{part}" for prefix in (sys.base_prefix, sys.prefix) for part in ("bin", "lib")),
    *(f"{sys.prefix}/{part}" for part in ("lib64", "pyvenv.cfg")),
)
_NETWORK = (
    *("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"),
    *("/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust"),
)


@dataclass(frozen=True)
class ProcessResult:
    """The exit status and output of a program.

    `status` is None if it was stopped at a limit, which `errors` then names.
    """

    status: int | None
    output: str
    errors: str


@dataclass(frozen=True)
class Confinement:
    """The folders, network access, environment and time that one program is allowed.

    Each path keeps its own name inside. `hidden` folders look empty. `scratch` folders are in
    memory, and end with the program.
    """

    folder: Path
    seconds: float
    readable: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    scratch: Sequence[Path] = ()
    hidden: Sequence[Path] = ()
    network: bool = False
    environment: Mapping[str, str] = field(default_factory=dict)

    def flags(self) -> list[str]:
        flags = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        flags += ["--uid", "1000", "--gid", "1000"]  # as root, Codex cannot start its own sandbox
        shown = [*map(Path, _SYSTEM)]
        if self.network:
            flags.append("--share-net")
            shown += map(Path, _NETWORK)
        shown += self.readable
        flags += ["--proc", "/proc", "--dev", "/dev"]
        for path in ("/tmp", "/dev/shm", *self.scratch):
            flags += ["--size", str(SCRATCH_BYTES), "--tmpfs", str(path)]
        for path in shown:
            flags += ["--ro-bind-try", str(path), str(path)]
        for path in self.hidden:
            if any(path.is_relative_to(each) for each in shown):
                flags += ["--tmpfs", str(path)]
        for path in self.writable:
            flags += ["--bind", str(path), str(path)]
        return [*flags, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(self.folder)]


class Sandbox:
    """A runner of programs under bubblewrap.

    If it is not `enabled`, a program still gets no API keys, and the same limits on time and
    output.
    """

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled

    async def require(self) -> None:
        """Raise an error if bubblewrap is needed and does not work."""
        advice = "or give --no-sandbox if you trust these scenarios with all of your files"
        if not self.enabled:
            return
        if not shutil.which("bwrap"):
            raise SaccadeError(f"bubblewrap is missing: install it, {advice}")
        trial = await self.run([sys.executable, "-c", ""], Confinement(Path("/tmp"), 60))
        if trial.status != 0:
            raise SaccadeError(
                f"bubblewrap 0.7 or later is needed ({trial.errors[:200]}): mend that, {advice}"
            )

    async def run(
        self, command: Sequence[str], limits: Confinement, stdin: str = ""
    ) -> ProcessResult:
        bwrap = [shutil.which("bwrap") or "", *limits.flags(), "--"] if self.enabled else []
        environment = {"PATH": SYSTEM_PATH, "HOME": "/tmp", "LANG": "C.UTF-8", **limits.environment}
        process = await asyncio.create_subprocess_exec(
            *bwrap,
            *command,
            cwd=None if self.enabled else limits.folder,
            env=environment,
            start_new_session=True,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        assert process.stdin
        assert process.stdout
        assert process.stderr

        def kill() -> None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        async def drain(stream: asyncio.StreamReader) -> bytes:
            kept = bytearray()
            while piece := await stream.read(65_536):
                if len(kept) <= MAX_OUTPUT_BYTES:
                    kept += piece
                if len(kept) > MAX_OUTPUT_BYTES:
                    kill()
            return bytes(kept)

        process.stdin.write(stdin.encode(errors="replace"))
        process.stdin.close()
        try:
            async with asyncio.timeout(limits.seconds):
                printed = await asyncio.gather(drain(process.stdout), drain(process.stderr))
                status = await process.wait()
        except TimeoutError:
            return ProcessResult(None, "", f"it ran past its limit of {limits.seconds:g} s")
        finally:
            kill()
            with suppress(TimeoutError):
                async with asyncio.timeout(5):
                    await process.wait()
        if max(map(len, printed)) > MAX_OUTPUT_BYTES:
            cause = f"it printed over the limit of {MAX_OUTPUT_BYTES:,} bytes"
            return ProcessResult(None, "", cause)
        output, errors = (each.decode(errors="replace") for each in printed)
        return ProcessResult(status, output, errors)
