"""Two runs side by side, for the terminal."""

from bench.report.tables import MODES, VERDICT, Column, Table, heat_title
from bench.report.terminal import Screen
from bench.results.schema import Timing
from bench.timing.compare import LEAST_EFFECT, Change, Comparison
from bench.wording import counted, duration, one_line

_COLUMNS = [
    Column("solver"),
    Column("old", numeric=True, spare=2),
    Column("new", numeric=True, spare=2),
    Column("net change", numeric=True),
    Column("95% interval", numeric=True, spare=1),
    VERDICT,
]
_CHANCE = (
    " Among so many rows, one or two may get there by chance. --fail-over allows for that, and "
    "timing both versions in one run settles it."
)


def show(screen: Screen, comparison: Comparison) -> None:
    for title in dict.fromkeys(heat_title(change.new) for change in comparison.changes):
        rows = [_row(change) for change in comparison.changes if heat_title(change.new) == title]
        screen.table(Table(title, _COLUMNS, rows))
    if comparison.changes:
        screen.prose(
            "Old and new are times a board as measured. The net change has the machine's drift "
            "taken out. Faster or slower means that its whole interval is beyond "
            f"{LEAST_EFFECT:.0%}." + _CHANCE * (len(comparison.changes) >= 10),
            "dim",
        )
    else:
        screen.prose("The runs have no timed row in common.")
    for which, timings in ("old", comparison.only_old), ("new", comparison.only_new):
        for solver in dict.fromkeys(timing.solver for timing in timings):
            places = "; ".join(_place(timing) for timing in timings if timing.solver == solver)
            screen.prose(one_line(f"Only in the {which} run: {solver} ({places})"))
    for difference in comparison.differences:
        screen.prose(one_line(difference), "yellow")
    for name, verdict in comparison.broken.items():
        screen.prose(one_line(f"{name} has stopped being right: {verdict}."), "red")
    for timing in comparison.outgrown:
        screen.prose(one_line(f"{timing.solver} now passes a limit: {_place(timing)}."), "red")


def show_gate(screen: Screen, comparison: Comparison, over: float) -> None:
    limit, slowdowns = f"{over * 100:g}%", comparison.slowdowns(over)
    for change in slowdowns:
        slower = f"{change.new.solver} is more than {limit} slower: {_place(change.new)}."
        screen.prose(one_line(slower), "red")
    if not slowdowns:
        rows = comparison.changes
        cleared = sum(bool(c.speedup and 1 / c.speedup.interval()[0] <= 1 + over) for c in rows)
        screen.prose(
            f"No slowdown of more than {limit} is shown. One is ruled out in {cleared} of the "
            f"{counted(len(rows), 'row')} that both runs have."
        )


def _row(change: Change) -> list[str]:
    measured = [duration(change.old.seconds_per_board), duration(change.new.seconds_per_board)]
    moved = ["-", ""]
    if change.speedup:
        low, high = change.speedup.interval()
        interval = f"{_percent(high)} to {_percent(low)}" if high < 1e4 * low else "unbounded"
        moved = [_percent(change.speedup.value), interval]
    return [one_line(change.new.solver), *measured, *moved, change.judgement]


def _percent(speedup: float) -> str:
    more_time = 1 / speedup - 1
    return f"{more_time:+,.{int(abs(more_time) < 0.1)}%}"


def _place(timing: Timing) -> str:
    return f"{MODES[timing.mode].lower()}, {timing.cells:,} cells, {timing.family}"
