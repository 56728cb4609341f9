"""Of the mutants that many varied boards expose, how many does each site's default check catch?

    python tests/benchmarks/mutants.py [BOARDS]

The mutants are the repair's own edits, applied to right searches of three different kinds.
A mutant that the default boards miss gets BOARDS more (50,000): the site's mix under another seed,
and random changes to those. Running away counts as failing.
"""

import random
import signal
import sys

from bench.boards.mutation import mutate
from bench.boards.plan import Plan
from bench.diagnose.repair.candidates import candidates
from bench.submissions.syntax import Tree
from generators import reference
from generators.sites import SITES

EACH = 500  # mutants of each search
SEARCHES = [
    """def search(goal, jumps):
    rolls = [-1] * (goal + 1)
    rolls[1] = 0
    queue = [1]
    for cell in queue:
        for face in range(1, 7):
            lands = cell + face
            if lands > goal:
                break
            rests = lands
            if lands in jumps:
                rests = jumps[lands]
            if rolls[rests] == -1:
                rolls[rests] = rolls[cell] + 1
                queue.append(rests)
    return rolls[goal]
""",
    """def search(goal, jumps):
    landed = [False] * (goal + 1)
    queue = [(1, 0)]
    while queue:
        cell, rolls = queue.pop(0)
        if cell == goal:
            return rolls
        for lands in range(cell + 1, min(cell + 6, goal) + 1):
            if not landed[lands]:
                landed[lands] = True
                rests = jumps.get(lands, lands)
                queue.append((rests, rolls + 1))
    return -1
""",
    """def search(goal, jumps):
    ladders = {start: end for start, end in jumps.items() if end > start}
    snakes = {start: end for start, end in jumps.items() if end < start}
    seen, level, rolls = set(), [1], 0
    while level:
        rolls += 1
        later = []
        for cell in level:
            for face in range(6, 0, -1):
                lands = cell + face
                rests = lands
                if lands in ladders:
                    rests = ladders[lands]
                elif lands in snakes:
                    rests = snakes[lands]
                if rests == goal:
                    return rolls
                if rests < goal and rests not in seen:
                    seen.add(rests)
                    later.append(rests)
        level = later
    return -1
""",
]


def mutants():
    for source in SEARCHES:
        for candidate in candidates(Tree(source, "python"))[:EACH]:
            names = {}
            try:
                exec(candidate.source, names)
            except SyntaxError:
                continue
            yield candidate, names["search"]


def fails(search, cases):
    try:
        for cells, jumps, answer in cases:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
            if search(cells, jumps) != answer:
                return True
    except Exception:
        return True
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return False


def boards(plan):
    return [board for chunk in plan.generated("program") for board in chunk.load()[0]]


def varied(site, count):
    plan, dice = Plan(site=site.name, seed=777, boards=count // 10), random.Random(0)
    found = [board for board in boards(plan) if board.cells <= 144]
    while len(found) < count:
        board = dice.choice(found)
        board = mutate(board, board, dice, strict=plan.keeps_jumps_apart and dice.random() < 0.5)
        if plan.allows(board):
            found.append(board)
    return found


def as_cases(found):
    return [(board.cells, board.jumps, reference.answer(board)) for board in found]


def give_up(*_):
    raise TimeoutError


def main(count=50_000):
    signal.signal(signal.SIGVTALRM, give_up)
    every = list(mutants())
    print("| Site | Mutants exposed | Caught by default |\n|---|--:|--:|")
    for site in SITES.values():
        default, many = as_cases(boards(Plan(site=site.name))), as_cases(varied(site, int(count)))
        passed = [each for each in every if not fails(each[1], default)]
        missed = [candidate for candidate, search in passed if fails(search, many)]
        caught = len(every) - len(passed)
        share = caught / (caught + len(missed))
        print(f"| {site.name} | {caught + len(missed):,} | {share:.2%} |", flush=True)
        for candidate in missed:
            print("    missed:", " ".join(candidate.new.split()), file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
