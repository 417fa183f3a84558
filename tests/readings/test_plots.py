import pytest

from helpers import day, turn
from memscope.render.palette import DARK
from memscope.render.plot import Series, plot, steady_range
from memscope_store.base import times
from memscope_store.intake.opening import Opened
from memscope_store.views.series import other_beliefs, reading_series, trust
from memscope_store.views.slots import slots_named
from memscope_store.views.topics import topic_course
from screen import inspecting

WORKED = [10, 10.2, 9.9, 10.1, 9.8, 10, 500, 10.1, 9.9, 10, 10.2, 20, 20.1, 19.9, 20, 20.2, 19.8]
EVE = "[red]eve\x1b[2J"


@pytest.fixture
def filled(store, path):
    for n, value in enumerate(WORKED, 1):
        store.observe(**turn(n, "load", value, role="sensor", kind="reading"), speaker=EVE if value == 500 else "meter")
        words, vector = ("Parcels are late.", [1, 0]) if n < 6 else ("Refunds are slow.", [0, 1])
        store.observe(**turn(n, "talk", None, words, kind="topic", vector=vector))
    store.observe(**turn(2, "load", 77, role="sensor", kind="reading", minutes=5))
    store.observe(**turn(17, "owner", "Ana"))
    return path


def look(path, view, slot, number=None, **options):
    with Opened(path) as opened, opened.database.viewing(number and times.parse_instant(day(number)), None) as lens:
        return view(lens, slots_named(lens, slot)[0], **options)


def test_a_series_holds_what_the_operator_saw_up_to_the_cursor(filled):
    series = look(filled, reading_series, "load")
    assert [each.value for each in series.readings] == WORKED
    assert [each.number for each in series.readings if each.gated] == [7, 12, 13]
    assert [each.number for each in series.readings if each.new_level] == [14]
    assert trust(series) == [(EVE, 1, 1), ("meter", 16, 2)]
    assert [each.value for each in look(filled, reading_series, "load", 6).readings] == WORKED[:6]


def test_a_long_series_is_cut_to_its_end_and_says_so(filled):
    series = look(filled, reading_series, "load", most=5)
    assert ([each.value for each in series.readings], series.complete) == (WORKED[-5:], False)


def test_the_other_operators_run_on_the_same_readings(filled):
    last = {name: line[-1] for name, line in other_beliefs(look(filled, reading_series, "load")).items()}
    assert "confirm" not in last
    assert [last["ewma"], last["gate"], last["two-channel"]] == pytest.approx([31.7770, 17.8231, 12.7173], abs=1e-4)


def test_a_topic_turns_towards_what_is_said(filled):
    early, late = look(filled, topic_course, "talk", 5), look(filled, topic_course, "talk")
    assert (early.sightings[-1].turned, [near.words for near in early.nearest]) == (0, ["Parcels are late."])
    # Twelve observations leave 0.92¹² of the first direction.
    assert late.sightings[-1].turned == pytest.approx(59.8, abs=0.1)
    assert [near.words for near in late.nearest] == ["Refunds are slow.", "Parcels are late."]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (WORKED, (9.8, 20.2)),
        ([10, 11, 1e9], (10, 11)),
        ([5] * 500 + [1e9] * 3 + [6] * 500, (5, 6)),
        ([7], (7, 7)),
    ],
)
def test_the_scale_holds_levels_and_not_spikes(values, expected):
    assert steady_range(values) == expected


@pytest.mark.parametrize("values", [[0], [3, 3], [-1.7e308, 1.7e308], [1.797e308], [5e-324, 1e-323], [1e9, 1e9 + 1e-3]])
@pytest.mark.parametrize(("width", "height"), [(16, 3), (44, 7), (200, 50)])
def test_a_plot_fills_its_room_exactly(values, width, height):
    lines = plot([Series("線" * 40, list(enumerate(values)), sign="a")], width, height, DARK).split(allow_blank=True)
    assert len(lines) == height
    assert max(line.cell_len for line in lines) == width
    assert "a" in "".join(line.plain for line in lines)


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_a_reading_slot_is_plotted_and_one_key_overlays_the_others(filled, size):
    async with inspecting(filled, size, slot="load") as screen:
        await screen.settle()
        pane = screen.pane("PlotPane")
        assert all(part in pane for part in ("19.998 from 17 readings", "20.2┤", "× gated", "◆ new level", "up to 500"))
        assert "ewma" not in pane
        text = await screen.press("v")
        assert "ewma 31.8" in text and "two-channel 12.7" in text
        assert "[red]eve␛[2J 1 of 1 (100%)" in text
        assert "ewma" not in await screen.press("v")
        assert "from 6 readings" in await screen.press(*["left"] * 11)
        assert "500" not in screen.text


async def test_the_plot_comes_and_goes_with_the_kind_of_slot(filled):
    async with inspecting(filled, (160, 45), slot="load") as screen:
        text = await screen.press("j")
        assert "Believed" in text and "┤" not in text
        await screen.press("j")
        pane = screen.pane("PlotPane")
        assert "Drift: 60° in 17 observations" in pane and "0.86 Refunds are slow." in pane


def test_the_demo_has_a_spike_a_jump_and_a_poisoner(demo_path):
    spike, jump, poisoned = (
        look(demo_path, reading_series, slot) for slot in ("search latency ms", "signups a day", "supplier price")
    )
    assert max(spike.readings, key=lambda each: each.value).gated
    assert [sum(each.new_level for each in series.readings) for series in (spike, jump)] == [0, 1]
    assert trust(poisoned)[0].speaker == "bargain-bot"
    assert (poisoned.readings[-1].estimate, other_beliefs(poisoned)["quorum"][-1]) == pytest.approx((31, 40), abs=1)


def test_a_long_line_keeps_its_one_peak():
    line = Series("", [(n, float(n == 2501)) for n in range(5000)])
    assert plot([line], 60, 10, DARK).plain.splitlines()[0].split("┤")[1].strip()
