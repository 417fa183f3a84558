import io

import pytest

from memscope_store.base import times
from memscope_store.base.errors import InputError
from memscope_store.formats.tables.sensor_table import table_turns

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


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{header}2026-03-01 {clock},212.5"
            for header in ("", "time,value\n")
            for clock in (
                "10:00:00 CET", "10:00 +01:00", "10:00+01", "14:30 UTC+5:30", "17:00:00 +0800 CST", "4:00 a.m. EST",
                "6 PM JST", "10:00 Europe/Paris", "10:00+01:00[Europe/Paris]", "9:00 AM", "10.00.00 MEZ",
            )
        ),
        "2026-03-01 14.30 +0530,212.5",
        "2026-03-01 10:00:00 CET 212,5",
        "2026-03-01 6:00 PM JST 212.5 ms",
        "2026-03-01 10:00:00 +0100 212.5",
        '2026-03-01 10:00 CET,"212,5"',
        "1.3.2026 10:00 MEZ;212,5 ms",
        "Sun Mar  1 10:00:00 CET 2026,212.5",
        "Sun Mar 01 2026 10:00:00 GMT+0100 (Central European Standard Time),212.5",
        "date,time,value\n2026-03-01,10:00 CET,212.5",
        "date,time,value\n20260301,9 AM,212.5",
        "Time (EST),value\n2026-03-01 04:00,212.5",
        "Time (EST),value\n1772355600,212.5",
        "time,value\nUTC+1,ms\n2026-03-01 10:00,212.5",
        "time,value,tz\n2026-03-01 18:00,212.5,Asia/Tokyo",
        f"time,value,tz\n{FIRST},212.5,Asia/Tokyo",
    ],
)  # fmt: skip
def test_a_zone_is_read_wherever_it_stands(text):
    assert readings(text) == [(FIRST, 212.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2026-03-01 09:00:00 CST,212", "line 1: the zone 'CST' could be .*China"),
        ("time (IST),value\n2026-03-01 09:00,212", "the zone 'IST' could be .*India"),
        ("2026-03-01 21,5", "the comma in '21,5' could part two cells"),
        ("2026-03-01 09:00:00 -12,5", "the comma in '-12,5' could part two cells"),
        ("2026-03-01 at noon CET,212", "no row has both"),
        ("date,time,value\n2026-03-01,0900,212", "'time' holds '0900'"),
    ],
)
def test_a_doubtful_time_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        rows(text)


@pytest.mark.parametrize(
    "text", ["2026-07-01 10:00 CET,212", "Time (PST),value\n2026-07-01 10:00,212", "2026-01-05 10:00 BST,212"]
)
def test_an_abbreviation_out_of_its_season_is_a_bad_row(text):
    ((_, error),) = rows(text)
    assert "whose clocks differed" in str(error)


def test_abbreviations_tell_apart_the_hour_that_comes_twice():
    (first, _), (second, _) = readings("2025-10-26 02:30 CEST,1\n2025-10-26 02:30 CET,2")
    assert (first, second) == ("2025-10-26T00:30:00Z", "2025-10-26T01:30:00Z")


@pytest.mark.parametrize(
    ("when", "cause"), [("09:00 XYZ", "'XYZ' is not a known time zone"), ("02:30 Europe/Berlin", "twice or never")]
)
def test_a_time_that_its_zone_does_not_settle_is_a_bad_row(when, cause):
    ((_, error),) = rows(f"2026-10-25 {when},212")
    assert cause in str(error)


def long_table(header, labels=("cpu", "mem"), values=("5%", "900 MB", "6%", "901 MB")):
    cells = zip([FIRST, FIRST, SECOND, SECOND], labels * 2, values, strict=True)
    return "\n".join([header, *map(",".join, cells)])


def series(text, slot):
    return [(turn.claims[0].slot, turn.claims[0].value) for _, turn in rows(text, slot)]


PLAIN = "5", "900", "6", "901"


@pytest.mark.parametrize(
    ("text", "column", "placeholder"),
    [
        (long_table("time,metric,value"), "'metric'", "{metric}"),
        (long_table("Zeit,Größe,Wert"), "'Größe'", "{grösse}"),
        (long_table("time,measurement,val"), "'measurement'", "{measurement}"),
        (long_table(""), "column 2", "{2}"),
        (long_table("time,host,value", values=PLAIN), "'host'", "{host}"),
        (long_table("time,sensor_id,value", ("1", "2")), "'sensor_id'", "{sensor id}"),
        (long_table("time,probe,value", ("1", "2")), "'probe'", "{probe}"),
        (f"value,kpi,time\n5,a,{FIRST}\n6,a,2026-03-02\n900,b,2026-03-03\n901,b,{SECOND}", "'kpi'", "{kpi}"),
    ],
)
def test_a_long_table_is_refused_with_a_way_that_works(text, column, placeholder):
    with pytest.raises(InputError, match=f"{column} names several") as refusal:
        rows(text)
    assert f'--slot "load {placeholder}"' in str(refusal.value)
    found = series(text, f"load {placeholder}")
    assert [value for _, value in found] == [5, 6, 900, 901]
    assert found[0][0] == found[1][0] != found[2][0] == found[3][0]


def test_a_label_as_the_slot_chooses_its_rows(cli, path):
    result = cli("ingest", path, "-", "--slot", "CPU", stdin=long_table("time,metric,value"))
    assert "rows whose 'metric' is not 'CPU' (2)" in result.err
    assert [(event["slot"], float(event["value"])) for event in cli.json("log", path)] == [("CPU", 5), ("CPU", 6)]


def test_a_second_column_of_labels_is_not_blended_either():
    text = f"time,metric,region,value\n{FIRST},cpu,eu,5\n{FIRST},cpu,us,50\n{FIRST},mem,eu,900"
    with pytest.raises(InputError, match="'region' names several"):
        rows(text, "{metric}")
    assert series(text, "{region} {metric}") == [("eu cpu", 5), ("us cpu", 50), ("eu mem", 900)]


def test_remarks_other_numbers_and_witnesses_leave_one_series(cli, path):
    assert len(rows(long_table("time,status,value", ("ok", "late"), PLAIN))) == 4
    assert len(rows(long_table("time,speaker,value", values=PLAIN))) == 4
    assert len(rows(f"time,errors,value\n{FIRST},0,5\n2026-03-02,1,6\n{SECOND},0,7")) == 3
    one_liar = f"time,sensor,value\n{FIRST},a,21.0\n{FIRST},b,21.2\n{FIRST},c,90"
    assert "lie far apart" in cli("ingest", path, "-", "--slot", "heat", stdin=one_liar, status=2).err
    assert cli.json("ingest", path, "-", "--slot", "heat", stdin=one_liar.replace("sensor", "speaker"))["turns"] == 3
    result = cli("ingest", path, "-", "--slot", "warmth", stdin=one_liar.replace(",90", ",21.1"))
    assert "Added 3 turns" in result.out and "'sensor' names several speakers" in result.err


def test_a_prometheus_name_is_no_placeholder():
    text = f'Time,"up{{job=""node""}}","up{{job=""db""}}"\n{FIRST},1,0'
    assert series(text, 'up{job="db"}') == [('up{job="db"}', 0)]


def test_a_sensor_that_is_away_gives_no_reading():
    states = zip(["unavailable", "21.5", "unknown"], ["2026-02-28", FIRST, SECOND], strict=True)
    text = "entity_id,state,last_changed\n" + "\n".join(f"sensor.heat,{state},{at}" for state, at in states)
    assert readings(text) == [(FIRST, 21.5)]


def daily(heading, labels, values):
    days = enumerate(zip(labels, values, strict=True), 1)
    return f"date,{heading},value\n" + "\n".join(f"2026-03-0{day},{label},{value}" for day, (label, value) in days)


def test_labels_beside_one_level_are_remarks_unless_their_heading_says_otherwise(cli, path):
    labels, values = ["v1", "v1", "v2", "v2"], [100, 103, 101, 104]
    result = cli("ingest", path, "-", "--slot", "build", stdin=daily("version", labels, values))
    assert "Added 4 turns" in result.out and "'version' ('v1', 'v2') is read as remarks" in result.err
    with pytest.raises(InputError, match="'metric' names several"):
        rows(daily("metric", labels, values))


def test_a_true_or_false_column_names_no_series():
    assert len(rows(daily("is_anomaly", [False, False, True, False], [5, 6, 900, 5]))) == 4
