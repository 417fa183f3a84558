import pytest

from helpers import tell, values


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("forget --slot region --slot cache", "--slot"),
        ("forget --session a --session=b", "--session"),
        ("set --slot region --value A --value B", "--value"),
        ("facts --slot=region --slot cache", "--slot"),
        ("recall region --scope a --scope b", "--scope"),
    ],
)
def test_an_option_with_two_values_is_refused(store, cli, path, command, option):
    tell(store, 1, "region", "Norvik")
    tell(store, 1, "cache", "Wren")
    name, *rest = command.split()
    assert f"{option} was given more than once" in cli(name, path, *rest, status=2).err
    assert sorted(values(store.facts())) == ["Norvik", "Wren"]


def test_a_repeat_that_loses_nothing_is_taken(store, cli, path):
    tell(store, 1, "region", "Norvik")
    assert values(cli.json("facts", path, "--slot", "region", "--slot", "region", "--all", "--all")) == ["Norvik"]
    assert cli.json("whatif", path, "--set", "fading.enabled=false", "--set", "trust.gate_echo=false") == []


def test_a_later_setting_overrides_an_earlier_one(store, cli, path):
    tell(store, 1, "east region", "Norvik")
    tell(store, 1, "west region", "Sable")
    assert len(cli.json("recall", path, "region", "-k", "1", "-k2")) == 2
