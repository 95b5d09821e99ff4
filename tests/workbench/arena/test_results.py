"""The folder of a run. It must be named as at commit 7d41384, or its runs cannot resume."""

from cloud_bridge.settings import BridgeSettings
from saccade.skills.bank import Bank
from workbench.arena.results import ArenaStore
from workbench.arena.run import ArenaPlan
from workbench.arena.sandbox import Sandbox
from workbench.arena.scenarios import SAMPLE, find
from workbench.experiment.arms import parse_arms


def test_a_run_in_the_cache_has_the_folder_that_it_had_when_released():
    plan = ArenaPlan(
        scenarios=find(SAMPLE),
        arms=parse_arms(["gate,uniform-8"], ["cat"], "seeds"),
        backend="saccade",
        bridge=BridgeSettings(model={"name": "m", "base_url": "http://127.0.0.1:1/v1"}),
        seeds=Bank([]),
        round_dollars=2.0,
        sandbox=Sandbox(enabled=True),
    )
    store = ArenaStore(plan, None, plan.conditions, [s.digest for s in plan.scenarios])
    assert store.folder.parts[-3:] == ("saccade", "arena", "6ae8f6822dd84fa4a4a0")
