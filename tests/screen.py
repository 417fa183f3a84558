"""Drive the real inspector and read its screen."""

import asyncio
from contextlib import asynccontextmanager

from memscope.tui.app import Inspector
from memscope.tui.session import Start
from memscope_store.intake.opening import Opened


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def pane(self, selector):
        region = self.app.screen.query_one(selector).region
        strips = self.app.screen._compositor.render_strips()[region.y : region.bottom]
        return "\n".join(strip.crop(region.x, region.right).text for strip in strips)

    async def settle(self):
        for _ in range(2):
            await self.pilot.pause(0)
            # The limit only stops a test that would hang, as it does once the app has crashed.
            await asyncio.wait_for(self.app.main.loader.settled(), 60)
        await self.pilot.pause(0.01)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
        await self.settle()
        return self.text

    async def shows(self, text):
        """Wait for something that arrives by itself. The limit only stops a test that would hang."""
        for _ in range(3000):
            if text in self.text:
                return self.text
            await asyncio.sleep(0.02)
        raise AssertionError(f"{text!r} never appeared on:\n{self.text}")


def _keep_notices(app):
    """A notice goes after some seconds, which on a busy machine can be before the test looks."""
    notify = app.notify
    app.notify = lambda message, **options: notify(message, **{**options, "timeout": 24 * 3600})


@asynccontextmanager
async def inspecting(path, size=(140, 40), vectors=None, **start):
    with Opened(path, vectors) as opened:
        app = Inspector(opened, Start(**start))
        _keep_notices(app)
        async with app.run_test(size=size, notifications=True) as pilot:
            driver = Driver(pilot)
            await driver.settle()
            yield driver
