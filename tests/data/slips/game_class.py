from collections import deque
from sys import stdin


class Game:
    def __init__(self, ladders, snakes):
        self.ladders = ladders
        self.snakes = snakes

    def land(self, square):
        if square in self.ladders:
            return self.ladders[square]
        if square in self.snakes:
            return self.snakes[square]
        return square

    def play(self):
        been = set()
        states = deque([(1, 0)])
        while states:
            square, throws = states.popleft()
            if square == 100:
                return throws
            if square in been:
                continue
            been.add(square)
            for eye in range(1, 7):
                if square + eye <= 100:
                    states.append((self.land(square + eye), throws + 1))


def read_pairs(k):
    return dict(map(int, stdin.readline().split()) for _ in range(k))


n, m = map(int, stdin.readline().split())
print(Game(read_pairs(n), read_pairs(m)).play())
