"""Make a command's flags from the record in `bench/options.py`, which also validates them."""

from collections.abc import Callable
from typing import TypeVar

import click

from bench.options import Options, flag_of, options_of

_Command = TypeVar("_Command", bound=Callable[..., object])


def flags_of(command: str) -> Callable[[_Command], _Command]:
    """A decorator that adds every flag of the command."""

    def decorate(function: _Command) -> _Command:
        for name, option in reversed(options_of(command).items()):
            if option.help:
                function = click.option(
                    flag_of(name),
                    is_flag=None if option.metavar else True,
                    multiple=getattr(Options, name) == (),
                    metavar=option.metavar or None,
                    help=option.help_for.get(command, option.help),
                )(function)
        return function

    return decorate
