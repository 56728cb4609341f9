"""A runner and a clock that need no process, for testing the logic that drives them."""

import random

import numpy as np

from bench.runners.interface import Fault, Limits, Outcome, Startup
from generators import reference


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


class FakeRunner:
    """`behave(board, right)` gives an answer or a Fault, and `cost(board)` its seconds."""

    max_cells = None

    def __init__(self, behave=None, cost=None, *, clock=None, warm=None, modes=("call",)):
        self.behave, self.cost = behave or (lambda _, right: right), cost or (lambda _: 1e-4)
        self.clock, self.warm, self.modes, self.limits = clock or Clock(), warm, modes, Limits()
        self.boards, self.starts, self.trouble = [], 0, None
        self.luck = {}  # a factor on the cost, for each start that has one
        self._noise = random.Random(0)

    def answer(self, batch, mode):
        answers, seconds = [], 0
        for at, (board, right) in enumerate(zip(batch, reference.answers(batch), strict=True)):
            self.boards.append(board)
            seconds += self.cost(board) * self.luck.get(self.starts, 1)
            if isinstance(got := self.behave(board, int(right)), Fault):
                return Outcome(np.array(answers, np.int64), Fault(**{**vars(got), "at": at}))
            answers.append(got)
        self.clock.now += seconds
        return Outcome(
            np.array(answers, np.int64), seconds=seconds * self._noise.uniform(0.97, 1.03)
        )

    def time(self, batch, mode, seconds, *, weigh=False):
        return self.answer(batch, mode)

    def start_timing(self, warm_up, cores):
        self.starts += 1
        self.clock.now += 0.15
        return Startup(0.15)

    def screen(self):
        return self.warm and (lambda board, _: self.warm(board, reference.answer(board)))

    def stop_screening(self):
        self.warm = None

    def machine_trouble(self, fault):
        return self.trouble

    def twin(self, limits=None):
        return self

    def stop(self):
        pass
