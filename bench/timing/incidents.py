"""What a fault during timing means: a failure, or only that a table is too much for the solver."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from bench.check.finding import Finding
from bench.check.slots import Slots
from bench.check.sweep import Sweep
from bench.results.schema import Failure, Mode
from bench.runners.interface import OVER_A_LIMIT, CannotRun, Fault, Runner
from bench.timing.table import Row, Table
from bench.workload.chunks import Generated
from bench.workload.timed import Slice
from generators import Batch
from generators.rules import CONTEST_CELLS

_TOO_MUCH = {"timeout": "too slow", "memory": "too much memory"}


class Incidents:
    def __init__(
        self,
        tables: Sequence[Table],
        runners: Mapping[str, Runner],
        investigate: Callable[[str, Finding], Failure],
    ) -> None:
        self._tables, self._runners, self._investigate = tables, runners, investigate
        self.failures: dict[str, Failure] = {}

    def at_start(self, name: str, warm_up: Slice, fault: Fault) -> None:
        """A process did not get through its import and its warm-up."""
        if fault.may_be_innocent or fault.verdict == "unavailable":
            self.leave_out(name, "unavailable", f"its process would not start: {fault.detail}")
            return
        mode = self._runners[name].modes[0]
        finding = self._recheck(name, mode, warm_up)
        self._fail(name, finding or Finding(fault, mode, warm_up.chunk, warm_up.batch))

    def in_a_sample(
        self, table: Table, row: Row, boards: Slice, fault: Fault, earlier: Sequence[Batch]
    ) -> bool:
        """Take the row out of the table, and say whether its solver goes on in the others."""
        name, workload = row.solver, table.workload
        if fault.verdict == "unavailable":
            self.leave_out(name, "unavailable", fault.detail)
            return False
        is_contest_call = workload.cells <= CONTEST_CELLS and workload.mode != "batch"
        finding = None
        if is_contest_call or fault.verdict not in OVER_A_LIMIT:
            finding = self._recheck(name, row.mode, boards)
        if finding is None and not fault.may_be_innocent:
            finding = Finding(fault, row.mode, boards.chunk, boards.batch, earlier)
        if finding:
            self._fail(name, finding)
            return False
        if fault.outside_cause:
            table.leave_out(row, "unavailable", "something else killed its process twice")
            return True
        reason = f"{_TOO_MUCH[fault.verdict]}: {fault.cause}"
        table.leave_out(row, fault.verdict, reason)
        for larger in self._tables if workload.cells > CONTEST_CELLS else []:
            other = larger.workload
            alike = (other.mode, other.family) == (workload.mode, workload.family)
            if alike and other.cells > workload.cells and row in larger.rows:
                larger.leave_out(
                    row, fault.verdict, f"{reason}, at {workload.cells:,} cells already"
                )
        return True

    def leave_out(self, name: str, cause: str, reason: str) -> None:
        """Of every table."""
        for table in self._tables:
            for row in [row for row in table.rows if row.solver == name]:
                table.leave_out(row, cause, reason)

    def _recheck(self, name: str, mode: Mode, boards: Slice) -> Finding | None:
        """Board by board in a fresh process, to find the one to blame."""
        self._runners[name].stop()
        sweep = Sweep(mode, Slots(1))
        sweep.run([self._runners[name]], [boards.chunk], None)
        return next(iter(sweep.findings), None)

    def _fail(self, name: str, finding: Finding) -> None:
        try:
            failure = self._investigate(name, finding)
        except CannotRun as error:
            self.leave_out(name, "unavailable", error.fault.detail)
            return
        finally:
            self._runners[name].stop()
        if isinstance(chunk := finding.chunk, Generated):
            found_on = f"a board being timed (family {chunk.family}, {chunk.cells:,} cells)"
            failure = replace(failure, found_on=found_on)
        self.failures[name] = failure
        for table in self._tables:
            table.rows = [row for row in table.rows if row.solver != name]
            table.left_out = [row for row in table.left_out if row.solver != name]
