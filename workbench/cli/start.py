"""The entry point. It imports the commands only once it is ready for Ctrl-C."""

import sys

#: The status that typer, like a shell, gives after Ctrl-C.
INTERRUPTED = 130


def main() -> None:
    try:
        from workbench.cli import app

        app.main()
    except (KeyboardInterrupt, SystemExit) as stop:
        if isinstance(stop, SystemExit) and stop.code != INTERRUPTED:
            raise
        print("Interrupted. Nothing in the study was harmed.", file=sys.stderr)
        sys.exit(INTERRUPTED)
