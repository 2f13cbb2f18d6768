import asyncio

import pytest

from workers.limits.client import open_async_redis

COMMANDS = {
    "ping": lambda client: client.ping(),
    "script": lambda client: client.register_script("return 1")(),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_task_ends_at_whichever_step_of_a_command_it_is_cancelled(services, command):
    async def ends_if_cancelled_after(client, steps):
        async def work():
            await COMMANDS[command](client)
            await asyncio.sleep(2)

        await COMMANDS[command](client)  # so that it is connected
        task = asyncio.create_task(work())
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    async def steps_that_miss_it():
        async with open_async_redis(services.redis_url) as client:
            return [steps for steps in range(12) if not await ends_if_cancelled_after(client, steps)]

    assert asyncio.run(steps_that_miss_it()) == []
