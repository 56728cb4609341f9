import sys


def solve(start):
    level, rolls = {start}, 0
    while 100 not in level:
        level = {jumps.get(cell + face, cell + face) for cell in level for face in range(1, 7)}
        rolls += 1
    return rolls


n, m = map(int, sys.stdin.readline().split(" "))
jumps = dict(map(int, sys.stdin.readline().split(" ")) for _ in range(n + m))
print(solve(1))
