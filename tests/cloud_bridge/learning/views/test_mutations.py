from cloud_bridge.learning.views.edits import SkillEdit, apply
from cloud_bridge.learning.views.mutations import BUILTIN_MUTATIONS
from saccade.views.probe import probe
from tests.fakes.lit_rooms import START


def test_every_mutation_runs_and_a_setting_can_be_cleared():
    for move in BUILTIN_MUTATIONS:
        made = apply(SkillEdit("", move.settings), START)
        probe(made.files)
        cleared = apply(SkillEdit("", dict.fromkeys(move.settings)), made)
        assert not any(key in "".join(cleared.files.values()) for key in move.settings)
