import asyncio
from contextlib import asynccontextmanager

import pytest

from cloud_bridge.jobs.scheduler import BackgroundJob, Scheduler
from saccade.errors import SaccadeError
from tests.support import until

NEVER_S = 3600


@pytest.fixture
def running(bridge):
    bridge.wearers.get("bo")

    @asynccontextmanager
    async def running(*jobs):
        scheduler = Scheduler(bridge.wearers)
        tasks = [asyncio.create_task(scheduler.run(job)) for job in jobs]
        yield
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    return running


@pytest.mark.parametrize("fault", [SaccadeError("no model"), KeyError("a bug")])
async def test_a_fault_holds_up_only_that_job_for_that_wearer(running, fault):
    tried, others = [], []

    async def failing(wearer):
        tried.append(wearer.name)
        if wearer.name == "ada":
            raise fault

    async def sound(wearer):
        others.append(wearer.name)

    jobs = [BackgroundJob(step.__name__, step, 0.001, NEVER_S) for step in (failing, sound)]
    async with running(*jobs):
        await until(lambda: tried.count("bo") > 3 and others.count("ada") > 3)
    assert tried.count("ada") == 1


async def test_a_job_that_failed_is_tried_again_after_its_wait(running):
    tried = []

    async def step(wearer):
        tried.append(wearer.name)
        raise SaccadeError("not yet")

    async with running(BackgroundJob("job", step, 0.001, retry_s=0.01)):
        await until(lambda: tried.count("ada") > 2)
    assert tried[:2] == ["ada", "bo"]


async def test_a_job_goes_on_while_there_is_more_and_then_waits_to_be_woken(running):
    waiting, steps = {"ada": 3, "bo": 0}, []

    async def step(wearer):
        steps.append(wearer.name)
        had, waiting[wearer.name] = waiting[wearer.name], max(waiting[wearer.name] - 1, 0)
        return had

    async with running(job := BackgroundJob("job", step, NEVER_S, NEVER_S)):
        await until(lambda: len(steps) == 8)
        waiting["bo"] = 1
        job.wake.set()
        await until(lambda: len(steps) >= 12)
    assert (waiting, len(steps)) == ({"ada": 0, "bo": 0}, 12)


@pytest.mark.parametrize("loop_turns", range(4))
async def test_a_job_ends_though_it_is_woken_just_as_it_is_cancelled(bridge, loop_turns):
    steps = []

    async def step(wearer):
        steps.append(wearer.name)

    job = BackgroundJob("job", step, NEVER_S, NEVER_S)
    task = asyncio.create_task(Scheduler(bridge.wearers).run(job))
    await until(lambda: steps)
    await asyncio.sleep(0.02)
    job.wake.set()
    for _ in range(loop_turns):
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task], timeout=5)
    assert task.cancelled()
