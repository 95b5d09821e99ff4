from subprocess import CompletedProcess

import pytest
from click.testing import CliRunner

from tests.support import write_video
from tests.workbench.eval.support import place
from workbench.cli import main


@pytest.fixture
def saccade(capfd, monkeypatch, tmp_path):
    """Runs `saccade` in this process, in `tmp_path`. What C libraries print joins its `stderr`."""
    monkeypatch.chdir(tmp_path)

    def saccade(*arguments, env=None):
        capfd.readouterr()
        result = CliRunner().invoke(main, [*map(str, arguments)], env=env, catch_exceptions=False)
        errors = result.stderr + capfd.readouterr().err
        return CompletedProcess(arguments, result.exit_code, result.stdout, errors)

    return saccade


@pytest.fixture
def scripted(model):
    """The flags that name the scripted model."""
    return "--model", "scripted", "--base-url", model.url


@pytest.fixture
def media(tmp_path):
    """A folder of benchmark media, whose one video shows three places."""
    (tmp_path / "media/0001").mkdir(parents=True)
    write_video(tmp_path / "media/0001/v.mp4", [place(i // 12) for i in range(36)])
    return tmp_path / "media"
