import sys

lines = sys.stdin.read().strip().splitlines()
tele = dict(tuple(map(int, s.split())) for s in lines[1:])

table = [float('inf')] * 101
table[100] = 0

while True:
    before = table[:]
    for sq in range(99, 0, -1):
        options = []
        for roll in range(1, 7):
            t = sq + roll
            if t < 101:
                options.append(table[tele.get(t, t)])
        table[sq] = min(options) + 1
    if before == table:
        break

print(table[1])
