"""The published and independently measured figures, through the command line and the store."""

import json

import pytest

from helpers import SHARED, day, needs_shared
from memscope_store.formats.tables.sensor_table import table_turns
from memscope_store.operators.stepping import trace
from memscope_store.operators.tuning import Tuning
from memscope_store.operators.window import windows

WORKED = [10, 10.2, 9.9, 10.1, 9.8, 10, 500, 10.1, 9.9, 10, 10.2, 20, 20.1, 19.9, 20, 20.2, 19.8]
CHECKED = (7, 11, 13, 14, 15, 16, 17)
EXPECTED = {
    "ewma": [58.9963, 42.1657, 37.9642, 36.1578, 34.5420, 33.1078, 31.7770],
    "gate": [9.9664, 10.0699, 10.0699, 10.0699, 14.0419, 16.5052, 17.8231],
    "two-channel": [9.9901, 10.0127, 10.0127, 18.7266, 19.3633, 11.9303, 12.7173],
    "confirm": [10.0, 10.0, 10.0, 20.0, 20.0, 20.02, 19.998],
}


def ingest(cli, path, values, *options):
    table = path.with_suffix(".csv")
    table.write_text("".join(f"{day(n).isoformat()},{value}\n" for n, value in enumerate(values, 1)))
    return cli.json("ingest", path, table, "--slot", "load", *options)


@pytest.mark.parametrize("operator", EXPECTED)
def test_the_worked_series(cli, path, operator):
    ingest(cli, path, WORKED, "--set", f"reading.operator={operator}")
    believed = [cli.json("facts", path, "--as-of", day(n).isoformat())[0]["value"] for n in CHECKED]
    assert believed == pytest.approx(EXPECTED[operator], abs=0.0001)
    heard = [event for event in cli.json("log", path) if event["decision"] != "superseded"]
    assert [heard[n - 1]["evidence"]["support"] for n in CHECKED] == [1, 10, 2, 3, 4, 10, 6]


def test_the_mirror_reports_the_jump_and_not_the_spike(cli, path):
    report = ingest(cli, path, WORKED)
    assert (report["gated"], report["superseded"]) == (3, 1)
    assert cli.json("mirror", path, "--since", day(3).isoformat(), "--as-of", day(13).isoformat()) == []
    (change,) = cli.json("mirror", path, "--since", day(3).isoformat())
    assert (change["was"], change["now"]) == pytest.approx((10, 20), abs=0.1)


def real_series(name):
    if name.startswith("nab"):
        return [turn.claims[0].value for _, turn in table_turns(SHARED / "data" / f"{name}.csv", "value")]
    return json.loads((SHARED / "data" / "tcpd_series.json").read_text())[name]["values"]


@needs_shared
@pytest.mark.parametrize(
    ("name", "length", "refused", "means"),
    [
        ("well_log", 675, 40, (116501, 116701, 116838)),
        ("brent_spot", 500, 11, (63.5671, 64.1707, 63.4506)),
        ("nab_ec2_cpu_utilization_ac20cd", 4032, 134, (40.8594, 40.8422, 40.8604)),
        ("nab_rds_cpu_utilization_cc0c53", 4032, 266, (8.09384, 8.07012, 8.06993)),
        ("nab_ec2_network_in_257a54", 4032, 413, (570842, 237492, 267477)),
    ],
)
def test_real_series(name, length, refused, means):
    measured = list(windows(Tuning(), real_series(name)))
    assert (len(measured), sum(window.support < 4 for window in measured)) == (length, refused)
    found = [sum(trace(Tuning(operator), measured)) / length for operator in ("ewma", "gate", "two-channel")]
    assert found == pytest.approx(means, rel=5e-6)


@needs_shared
def test_two_channel_relapses_after_a_real_jump_and_confirm_does_not():
    measured = list(windows(Tuning(), real_series("nab_ec2_cpu_utilization_ac20cd")))
    after = trace(Tuning("two-channel"), measured)[3575:3590]
    peak = max(after[:7])
    assert (peak, min(after[after.index(peak) :])) == pytest.approx((96.3, 51.1), abs=0.05)
    assert trace(Tuning(), measured)[3578:3590] == pytest.approx([98.9] * 12, abs=0.3)
