"""The policies that choose frames."""

from saccade.frames import PictureFrame
from saccade.gate import GateSettings
from tests.workbench.eval.support import place
from workbench.experiment.frames import FramePolicy, SampledVideo


def test_each_policy_takes_its_own_frames():
    frames = [PictureFrame(i / 4, place(i // 16)) for i in range(48)]
    policies = [*map(FramePolicy.parse, ["gate", "Fill 8", "uniform8", "all"])]
    video = SampledVideo(frames, policies, GateSettings())
    gate, filled, uniform, every = (
        [float(each.id) for each in video.evidence(policy, "What?", 8, 64)][::-1]
        for policy in policies
    )
    assert [t // 4 for t in gate] == [0, 1, 2]
    assert set(gate) < set(filled)
    assert len(filled) == 8
    assert uniform == [0.75 + 1.5 * i for i in range(8)]
    assert every == [*range(12)]
    observed = video.evidence(policies[2], "What?", 8, 64, observed=True)
    assert (len(observed), observed[0].id) == (8, "11.750")
