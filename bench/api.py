"""ladderbench as a library. The command line is a client of these functions.

Keywords are the commands' options. Nothing is printed, and nothing is written into the working
folder unless `save` or `json` asks for it. Bad usage raises `InputError`, a `ValueError`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from bench import options
from bench.boards import cases as case_files
from bench.boards.chunks import Case
from bench.boards.plan import LARGER_SIZES, Plan
from bench.errors import InputError
from bench.jobs import check as repairs
from bench.jobs.checking import Checks
from bench.jobs.job import Job, with_notes
from bench.jobs.result import Comparison, Interrupted, Result, Stopped
from bench.options import StrPath
from bench.progress import Progress
from bench.report import remarks
from bench.results import schema, store
from bench.runners.interface import Limits, Remark
from bench.solvers import names
from bench.solvers.arguments import Resolver, SolverArgument
from bench.solvers.solver import Solver
from bench.stats import compare as comparing
from bench.stats import gate
from bench.stats.ranking import change_baseline
from bench.system import machine
from bench.system.workspace import Workspace
from generators.families import MIX
from generators.sites import BAEKJOON, SITES, with_sizes

__all__ = [
    "InputError",
    "Interrupted",
    "Stopped",
    "assert_right",
    "check",
    "compare",
    "load",
    "profile",
    "run",
    "worst",
]

_PATIENCE = 60  # seconds after which a slow solver gets no more boards, unless `boards` is given
_WORST_SECONDS = 20
_MOST_SEED = 2**63 - 1
_SILENT = Progress()


def check(
    *solvers: SolverArgument | Mapping[str, SolverArgument],
    command: str | Iterable[str] = (),
    boards: int | None = None,
    cases: StrPath | Iterable[StrPath] = (),
    cells: int | str | Iterable[int] | None = None,
    family: str = MIX,
    seed: int = 0,
    rules: str = "contest",
    site: str | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    jobs: int | None = None,
    no_repair: bool = False,
    cflags: str = "",
    sandbox: bool = False,
    no_sandbox: bool = False,
    full: bool = False,
    json: StrPath | None = None,
    save: bool = False,
    _progress: Progress = _SILENT,
) -> Result:
    """Look for a small board on which each solver fails, explain it, and look for a repair.

    A solver is a function of a `Board`, a path, or any SOLVER word of the command line. A dict
    gives solvers names of your choosing.
    """
    sizes, limits = options.sizes(cells), _limits(time_limit, memory_limit)
    seed = options.whole("--seed", seed, 0, _MOST_SEED)
    boards = options.whole("--boards", boards, 1, 10**12)
    jobs = options.whole("--jobs", jobs, 1, 256)
    options.choice("--rules", rules, options.RULES)
    options.choice("--site", site, options.SITE_NAMES)
    copy = options.destination("--json", json)
    commands = options.several(command)
    options.site_sizes(site, sizes)
    lanes = min(jobs or min(8, machine.cores()), machine.boards_that_fit(max(sizes or [100])))
    with Workspace(_progress.compiling, options.confines(sandbox, no_sandbox)) as workspace:
        resolver = Resolver(_progress.note, site, workspace, cflags)
        found = resolver.solvers(solvers or ([] if commands else ["all"]), commands)
        sites = [solver.site or site or BAEKJOON for solver in found]
        options.family(family, sizes or (100,), rules, sites)
        cases = options.several(cases)
        given = _cases(cases, found, site, rules, _progress)
        _note_larger_programs(sizes, found, _progress)
        plan = Plan(
            family,
            sizes,
            seed,
            rules,
            boards=boards or (0 if given else None),
            patience=None if boards else _PATIENCE,
            cases=tuple(given),
            larger=() if sizes or given or family != MIX else LARGER_SIZES,
            saved_failures=save,
        ).for_site(with_sizes(site, sizes).name)
        checks = Checks(found, plan, limits, lanes, any_site=site is None)
        job = Job(workspace, checks, resolver, _progress, save, copy, _case_files(cases))

        def so_far() -> schema.Result:
            return schema.Result(
                format=schema.FORMAT,
                kind="check",
                seed=seed,
                rules=rules,
                solvers=with_notes(checks),
                boards_hash=plan.digest(),
            )

        def work() -> None:
            checks.run(workspace, _progress)
            if not no_repair and repairs.repairable(checks):
                if len(found) == 1:
                    _progress.counterexamples(job.with_replays(so_far()))
                found_remarks = repairs.repair_all(checks, workspace, _progress, lanes)
                job.notes += map(remarks.sentence, found_remarks)

        return _conduct(job, work, so_far, full)


def run(
    *solvers: SolverArgument | Mapping[str, SolverArgument],
    command: str | Iterable[str] = (),
    baseline: SolverArgument = "python_bfs",
    cases: StrPath | Iterable[StrPath] = (),
    cells: int | str | Iterable[int] | None = None,
    family: str | Iterable[str] = (),
    seed: int = 0,
    quick: bool = False,
    budget: float | None = None,
    mode: str | Iterable[str] = (),
    threads: int = 1,
    fail_over: str | float | None = None,
    undecided_status: int = gate.UNDECIDED,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    cflags: str = "",
    sandbox: bool = False,
    no_sandbox: bool = False,
    full: bool = False,
    json: StrPath | None = None,
    save: bool = False,
    _progress: Progress = _SILENT,
) -> Result:
    """Check the solvers, then time those that pass beside the baseline."""
    from bench.jobs.run import Run
    from bench.timing.lineup import Request

    seed = options.whole("--seed", seed, 0, _MOST_SEED)
    threads = options.whole("--threads", threads, 1, 256)
    if threads > machine.cores():
        raise InputError(f"--threads {threads} is more than this machine's {machine.cores()} cores")
    sizes, limits = options.sizes(cells), _limits(time_limit, memory_limit, threads)
    limit, copy = options.share(fail_over), options.destination("--json", json)
    commands, names = options.several(command), options.timed_families(family, sizes)
    modes, budget = options.modes(mode), options.seconds("--budget", budget)
    status = options.whole("--undecided-status", undecided_status, 0, 255)
    with Workspace(_progress.compiling, options.confines(sandbox, no_sandbox)) as workspace:
        resolver = Resolver(_progress.note, None, workspace, cflags)
        found = resolver.solvers(solvers or ([] if commands else ["all"]), commands)
        found, baseline_name = resolver.with_baseline(found, baseline)
        cases = options.several(cases)
        given = _cases(cases, found, None, "contest", _progress)
        distinct = case_files.distinct(given)
        request = Request(
            baseline=baseline_name,
            families=names,
            sizes=sizes,
            cases=distinct,
            seed=seed,
            quick=quick,
            threads=threads,
            fail_over=limit,
            saved_failures=save,
            modes=modes,
            budget=budget,
            undecided_status=status,
            absent_baseline=resolver.absent_baseline,
            deleted_solvers=resolver.deleted_solvers,
        )
        race = Run(found, request, limits)
        job = Job(
            workspace, race.checks, resolver, _progress, save, copy, _case_files(cases), race.opened
        )
        if len(distinct) < len(given):
            job.notes.append(remarks.sentence(Remark("repeated-cases", len(given) - len(distinct))))
        return _conduct(job, lambda: race.run(workspace, _progress), race.so_far, full)


def profile(
    solver: SolverArgument,
    *,
    cases: StrPath | Iterable[StrPath] = (),
    cells: int | str | Iterable[int] | None = None,
    family: str | Iterable[str] = (),
    seed: int = 0,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    cflags: str = "",
    sandbox: bool = False,
    no_sandbox: bool = False,
    full: bool = False,
    json: StrPath | None = None,
    save: bool = False,
    _progress: Progress = _SILENT,
) -> Result:
    """Check the solver briefly, and then find what each of its lines costs."""
    from bench.jobs.profile import Study

    sizes, limits = options.sizes(cells), _limits(time_limit, memory_limit)
    seed, names = (
        options.whole("--seed", seed, 0, _MOST_SEED),
        options.timed_families(family, sizes),
    )
    copy = options.destination("--json", json)
    with Workspace(_progress.compiling, options.confines(sandbox, no_sandbox)) as workspace:
        resolver = Resolver(_progress.note, None, workspace, cflags)
        found = [resolver.only(solver, "profile")]
        cases = options.several(cases)
        given = _cases(cases, found, None, "contest", _progress)
        _note_larger_programs(sizes, found, _progress)
        plan = Plan(sizes=sizes, seed=seed, cases=tuple(given))
        study = Study("profile", found, plan, limits, workspace, _progress)
        job = Job(workspace, study.checks, resolver, _progress, save, copy, _case_files(cases))
        return _conduct(job, lambda: study.profile(names), study.so_far, full)


def worst(
    solver: SolverArgument,
    *,
    baseline: SolverArgument | None = None,
    cells: int | str | None = None,
    rules: str = "contest",
    seed: int = 0,
    budget: float | None = None,
    out: StrPath | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    cflags: str = "",
    sandbox: bool = False,
    no_sandbox: bool = False,
    json: StrPath | None = None,
    save: bool = False,
    _progress: Progress = _SILENT,
) -> Result:
    """Search for the valid board on which the solver is slowest, or loses most to the baseline."""
    from bench.jobs.profile import Study

    sizes, limits = options.sizes(cells), _limits(time_limit, memory_limit)
    if len(sizes) > 1:
        raise InputError("--cells: `worst` searches boards of one size")
    options.choice("--rules", rules, options.RULES)
    options.family("uniform", sizes, rules)
    seed, seconds = (
        options.whole("--seed", seed, 0, _MOST_SEED),
        options.seconds("--budget", budget),
    )
    copy, folder = options.destination("--json", json), options.new_folder("--out", out, "worst-*")
    with Workspace(_progress.compiling, options.confines(sandbox, no_sandbox)) as workspace:
        resolver = Resolver(_progress.note, None, workspace, cflags)
        found = [resolver.only(solver, "worst")]
        if baseline is not None:
            found = names.make_distinct([*found, resolver.only(baseline, "--baseline")])
            if len({each.site or BAEKJOON for each in found}) > 1:
                raise InputError(
                    f"{found[0].name} and its baseline are for different sites' boards"
                )
        _note_larger_programs(sizes, found, _progress)
        study = Study(
            "worst", found, Plan(sizes=sizes, seed=seed, rules=rules), limits, workspace, _progress
        )
        job = Job(workspace, study.checks, resolver, _progress, save, copy)

        def so_far() -> schema.Result:
            try:
                job.notes += map(
                    remarks.sentence, study.save_boards(folder) if folder or save else []
                )
            except (OSError, InputError) as error:
                job.error = job.error or InputError(f"the boards were not saved: {error}")
            return study.so_far()

        return _conduct(job, lambda: study.worst(seconds or _WORST_SECONDS), so_far, False)


def compare(
    old: schema.Result | StrPath | int | None = None,
    new: schema.Result | StrPath | int | None = None,
    *,
    fail_over: str | float | None = None,
    undecided_status: int = gate.UNDECIDED,
) -> Comparison:
    """Compare two runs: results, paths or saved numbers. By default, the last two saved."""
    limit = options.share(fail_over)
    status = options.whole("--undecided-status", undecided_status, 0, 255)
    if old is None and new is None:
        saved = (path for path, result in store.newest_first() if result.kind == "run")
        given: list[schema.Result | Path] = [*reversed(list(islice(saved, 2)))]
        if len(given) < 2:
            raise InputError(
                f"compare needs two runs, and {store.RUNS} has {len(given)}. Use `run` first."
            )
    elif old is None or new is None:
        raise InputError("name two runs, OLD and NEW, or none for the last two")
    else:
        given = [r if isinstance(r, schema.Result) else store.find(str(r)) for r in (old, new)]
    runs = [store.load(each) if isinstance(each, Path) else each for each in given]
    for which, result in zip(["old", "new"], runs, strict=True):
        if result.kind != "run":
            raise InputError(f"the {which} result is a check, which has no timings to compare")
    paths = tuple(str(each) if isinstance(each, Path) else "" for each in given)
    found = replace(comparing.compare(*runs), paths=paths)
    return Comparison(found, None if limit is None else gate.between_runs(found, limit, status))


def load(
    result: StrPath | int | None = None, *, baseline: str | None = None, full: bool = False
) -> Result:
    """Open a result by its path or its saved number. By default, the latest that was saved."""
    found = store.load(store.latest() if result is None else store.find(str(result)))
    return Result.of(found if baseline is None else change_baseline(found, baseline), full)


def assert_right(*solvers: SolverArgument | Mapping[str, SolverArgument], **keywords: Any) -> None:
    """Raise an AssertionError that explains the counterexample, unless `check` passes."""
    __tracebackhide__ = True  # pytest then shows the caller's line, and none of ours
    if not solvers and "command" not in keywords:
        raise InputError("assert_right needs a solver")
    result = check(*solvers, **keywords)
    if not result.ok:
        raise AssertionError(str(result))


def _limits(seconds: float | None, megabytes: int | None, threads: int = 1) -> Limits:
    memory = options.whole("--memory-limit", megabytes, 16, 2**24)
    return Limits(options.seconds("--time-limit", seconds), memory or None, threads)


def _note_larger_programs(sizes: Iterable[int], solvers: list[Solver], progress: Progress) -> None:
    if set(sizes) - {100} and any(s.site and SITES[s.site].any_size for s in solvers):
        progress.note("Beyond 100 cells, a program must read a first line of `N M CELLS`.")


def _cases(
    paths: StrPath | Iterable[StrPath],
    solvers: list[Solver],
    site: str | None,
    rules: str,
    progress: Progress,
) -> list[Case]:
    given = [
        case
        for path in options.several(paths)
        for case in case_files.read(Path(path), site, progress.note)
    ]
    for each in {solver.site for solver in solvers if solver.site} if rules == "contest" else []:
        case_files.require_rules(given, each)
    return given


def _case_files(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [file for path in options.several(paths) for file in case_files.files_of(Path(path))]


def _conduct(
    job: Job, work: Callable[[], None], so_far: Callable[[], schema.Result], full: bool
) -> Result:
    result = Result.of(job.conduct(work, so_far), full)
    if isinstance(job.error, KeyboardInterrupt):
        raise Interrupted(result) from None
    if job.error:
        raise Stopped(result.stopped_by or str(job.error), result) from job.error
    return result
