"""A runner's report to Ratchet, in the format of src/verify/runners/protocol.ts."""

import os
import sys

# Taken now, since tests replace these with fakes.
from io import open
from json import JSONDecoder, JSONEncoder
from time import time

MAX_MESSAGE_LENGTH = 2000
WHOLE_FILE = "(file)"


class Report:
    def __init__(self, folder, runner, cwd, env):
        with open(os.path.join(folder, "plan.json"), encoding="utf-8") as plan:
            self.plan = JSONDecoder().decode(plan.read())
        name = "%d-%d.jsonl" % (time() * 1000, os.getpid())
        self.file = open(os.path.join(folder, name), "a", encoding="utf-8", buffering=1)
        self.encode = JSONEncoder().encode
        sites = [path for path in sys.path if str(path).endswith("-packages")]
        argv = [sys.executable] + arguments(runner)
        self.write(type="start", runner=runner, argv=argv, cwd=cwd, env=env, toolchain=[sys.executable] + sites)

    def write(self, **message):
        self.file.write(self.encode(message) + "\n")


def open_report(runner, cwd, env):
    """None where no report is wanted. Workers, and any runner that a test starts, must not write their own."""
    folder = os.environ.pop("RATCHET_REPORTS", None)
    return folder and Report(folder, runner, cwd, env)


def omitted_in(plan):
    return {(file, name) for file, names in plan["omit"].items() for name in names}


def arguments(runner):
    """Before 3.10, Python keeps only the arguments that follow the script or module."""
    if hasattr(sys, "orig_argv"):
        return sys.orig_argv[1:]
    main = getattr(sys.modules["__main__"], "__spec__", None)
    start = ["-m", main.name.replace(".__main__", "")] if main else sys.argv[:1]
    return (["-m", "pytest"] if runner == "pytest" else start) + sys.argv[1:]
