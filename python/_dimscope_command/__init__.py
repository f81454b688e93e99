"""Starts the `dimscope` command. It stands outside the package, to run before the imports there."""

import os
import signal


def main() -> int:
    # An interrupt inside an import would print a traceback, and nothing needs cleaning up yet.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(128 + signal.SIGINT))
    from dimscope import cli

    signal.signal(signal.SIGINT, usual)
    return cli.main()
