import pytest

from helpers import day


@pytest.fixture
def repair(cli, path):
    def run(action, *args, on=20):
        events = cli.json(action, path, *args, "--at", day(on).isoformat())
        assert cli.json("verify", path)["ok"]
        assert cli.json("whatif", path) == []
        return [f"{event['decision']}/{event['rule']} {event['value']}" for event in events]

    return run
