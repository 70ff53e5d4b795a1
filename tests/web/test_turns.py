import asyncio

from pocketleaf.web import turns


def test_pages_run_two_at_a_time_in_their_order_but_none_waits_for_a_stalled_one(monkeypatch):
    async def run(count, stalled):
        gate, never, running, seen = turns.Turns(), asyncio.Event(), set(), []

        async def page(number):
            async with gate.take():
                running.add(number)
                seen.append((number, len(running)))
                await (never.wait() if number < stalled else asyncio.sleep(0))
                running.remove(number)

        pages = [asyncio.create_task(page(number)) for number in range(count)]
        await asyncio.gather(*pages[stalled:])
        return seen

    monkeypatch.setattr(turns, "TURN_SECONDS", 3600)
    numbers, at_once = zip(*asyncio.run(run(20, stalled=0)), strict=True)
    assert (numbers, max(at_once)) == (tuple(range(20)), 2)

    monkeypatch.setattr(turns, "TURN_SECONDS", 0.001)
    assert len(asyncio.run(run(20, stalled=10))) == 20
