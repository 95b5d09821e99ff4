import pytest

from tests.fakes.pupil import HELPFUL, Pupil
from tests.fakes.school import School


@pytest.fixture
def school(bridge, model, ranker):
    model.script = Pupil(HELPFUL)
    return School(bridge.wearer, model, ranker)
