"""What a fault in a sample does to the tables. The caller finds out if it is a failure."""

from collections.abc import Sequence

from bench.runners.findings import Finding
from bench.runners.interface import OVER_A_LIMIT
from bench.timing.tables import TimingRow, TimingTable
from generators.rules import CONTEST_CELLS

_TOO_MUCH = {"timeout": "too slow", "memory": "too much memory"}


class TimingFaults:
    def __init__(self, tables: Sequence[TimingTable]) -> None:
        self._tables = tables
        self.suspects: list[tuple[str, Finding]] = []  # faults that may be failures, by solver

    def at_start(self, name: str, finding: Finding) -> None:
        """A process did not get through its import and its warm-up."""
        fault = finding.fault
        if not (fault.may_be_innocent or fault.verdict == "unavailable"):
            self.suspects.append((name, finding))
        self.leave_out(name, "unavailable", f"its process would not start: {fault.detail}")

    def in_a_sample(self, table: TimingTable, row: TimingRow, finding: Finding) -> bool:
        """Take the row out of the table, and say whether its solver goes on in the others."""
        fault, workload = finding.fault, table.workload
        is_contest_call = workload.cells <= CONTEST_CELLS and workload.mode != "batch"
        if fault.verdict != "unavailable" and (
            is_contest_call or fault.verdict not in OVER_A_LIMIT
        ):
            self.suspects.append((row.solver, finding))
        if not fault.may_be_innocent:
            self.leave_out(row.solver, "unavailable", fault.detail)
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
