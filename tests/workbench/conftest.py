import pytest

from tests.support import invoke, write_video
from tests.workbench.eval.support import place


@pytest.fixture
def saccade(capfd, monkeypatch, tmp_path):
    """Runs `saccade` in this process, in `tmp_path`. What C libraries print joins its `stderr`."""
    monkeypatch.chdir(tmp_path)

    def saccade(*arguments, env=None):
        capfd.readouterr()
        result = invoke("saccade", *arguments, env=env)
        result.stderr += capfd.readouterr().err
        return result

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
