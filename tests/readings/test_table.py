import io

import pytest

from memscope_store.base import times
from memscope_store.base.errors import InputError
from memscope_store.formats.table import table_turns

FIRST, SECOND = "2026-03-01T09:00:00Z", "2026-03-14T13:30:00Z"
READINGS = [(FIRST, 1210.5), (SECOND, -3.25)]


def rows(text, slot="load"):
    return list(table_turns(io.StringIO(text), slot, name="t.csv"))


def readings(text):
    return [(times.iso(times.to_datetime(turn.at)), turn.claims[0].value) for _, turn in rows(text)]


@pytest.mark.parametrize(
    "text",
    [
        f"time,value\n{FIRST},1210.5\n{SECOND},-3.25\n",
        f"{FIRST},1210.5\n{SECOND},-3.25",
        f"{FIRST}  1210.5\n{SECOND}  -3.25",
        f"value\ttime\n1210.5\t{FIRST}\n−3.25\t{SECOND}\n",
        "Zeit;Wert\n01.03.2026 09:00;1.210,5\n14.03.2026 13:30;-3,25\n",
        "sep=;\nat;load\n01/03/2026 09:00;1 210,50 €\n14/03/2026 13:30;-3,25 €\n",
        'When,Price\n3/1/26 9:00 AM,"$1,210.50"\n3/14/26 1:30 PM,($3.25)\n',
        'when,load\n"Mar 1, 2026 09:00",1.2105e3\n14 March 2026 13:30,-3.25\n',
        "ts,load\n1772355600,1210.5\n1773495000000,-3.25\n",
        "ts,load\n202603010900,1210.5\n20260314133000,-3.25\n",
        "date,time,load\n2026-03-01,09:00,1210.5\n2026-03-14,13:30,-3.25\n",
        f",time,kW\n0,{FIRST},1210.5\n1,{SECOND},-3.25\n",
        f"time,other,Load (kW)\n{FIRST},7,1210.5\n{SECOND},8,-3.25\n",
        f"time,value\n{SECOND},-3.25\n{FIRST},1210.5\n",
        f"| time | value |\n|---|---|\n| {FIRST} | 1210.5 |\n| {SECOND} | -3.25 |\n",
        f'The "big report\nExported,2026-04-01,2\n\ntime,value\nUTC,kW\n{FIRST},1210.5\n,\n# a note\n'
        f"2026-03-02,\n2026-03-03,n/a\ntime,value\n{SECOND},-3.25\nTotal,1207.25\nEnd of report\n",
        "time,value\n" + "2026-02-01,\n" * 300 + f"{FIRST},1210.5\n{SECOND},-3.25\n",
    ],
)
def test_every_export_gives_the_same_readings(text):
    assert readings(text) == READINGS


def test_a_row_is_a_sensors_turn_and_its_own_receipt():
    row = f'{FIRST};"north, upper";  7,5'
    ((place, turn),) = rows(f"time;sensor;value\n{row}\n")
    (claim,) = turn.claims
    assert (place, turn.role, turn.speaker, turn.body) == ("t.csv, line 2", "sensor", "north, upper", row.encode())
    assert (claim.slot, claim.kind, claim.value, claim.start, claim.end) == ("load", "reading", 7.5, 0, len(row))


def test_a_value_as_large_as_an_epoch_is_still_the_value():
    assert readings("1772355600,1500000000\n") == [(FIRST, 1.5e9)]


def test_one_row_settles_what_the_others_leave_open():
    assert [value for _, value in readings(f'{FIRST},"1,234"\n{SECOND},"0,5"\n')] == [1.234, 0.5]
    assert [value for _, value in readings(f'{FIRST},"1,234"\n{SECOND},0.5\n')] == [1234, 0.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2026,5\n03/02/2026,6\n", "line 1: '01/02/2026' could have the day or the month first"),
        ("13/02/2026,5\n02/14/2026,6\n", "could have the day or the month first"),
        (f'{FIRST},"1,234"\n{SECOND},7\n', "line 1: '1,234' could be 1234 or 1.234"),
        (f"{FIRST};1.234\n{SECOND};7\n", "line 1: '1.234' could be 1.234 or 1234"),
        (f"time,low,high\n{FIRST},1,2\n", "'low' and 'high' hold numbers"),
        (f"start,end,value\n{FIRST},{SECOND},2\n", "'start' and 'end' hold times"),
        ("step,value\n1,5\n2,6\n", "no row has both a time and a number"),
        ("\n", "the file is empty"),
    ],
)
def test_a_doubtful_table_is_refused_whole(text, message):
    with pytest.raises(InputError, match=f"^t.csv.*{message}"):
        rows(text)


@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2026-03-02,NaN", "not a finite number"),
        ("2026-03-02,1e999", "not a finite number"),
        ("2026-03-02,#DIV/0!", "not a number"),
        ("2026-03-02,5k", "unlike the other rows"),
        ("2026-03-02,10,5", "3 cells"),
        ("2026-03-02", "ends before its value"),
        ('2026-03-02,"5', "never closed"),
        ("yesterday,5", "not a time"),
        (",5", "time is missing"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_are_read(row, cause, position):
    body = [f"{FIRST},1", f"{SECOND},2"]
    body.insert(position, row)
    found = rows("\n".join(["time,value", *body]))
    ((place, error),) = [(place, turn) for place, turn in found if isinstance(turn, InputError)]
    assert (len(found), place) == (3, f"t.csv, line {position + 2}")
    assert cause in str(error)
