"""Reports each result of unittest's text runner to Ratchet. `python -m unittest`, `unittest.main()` and Django use it."""

import os
import re
import sys
from traceback import format_exception, format_exception_only
from unittest.case import TestCase
from unittest.suite import BaseTestSuite, TestSuite

from ratchet_report import MAX_MESSAGE_LENGTH, WHOLE_FILE, omitted_in, open_report

FRAME = re.compile(r'^ *File "(.+)", line (\d+)', re.MULTILINE)
TRACEBACK = re.compile(r"^Traceback .*\n(?: .*\n)*", re.MULTILINE)
STANDARD = os.path.dirname(os.__file__)
# The folder and variables with which the process started.
START = {}


class Listener:
    """Hears what a result is told. A test that has not said that it passed is skipped."""

    def __init__(self, report, result):
        self.report = report
        self.outcomes = {}
        for name in ("addSuccess", "addFailure", "addError", "addSubTest", "addUnexpectedSuccess", "stopTest"):
            setattr(result, name, both(getattr(self, name), getattr(result, name)))

    def addSuccess(self, test):
        self.outcomes.setdefault(id(test), {"status": "passed"})

    def addFailure(self, test, error):
        outcome = failure(error, file_of(test))
        if not isinstance(test, TestCase):
            # A fixture of a class or module, which has no start and no stop.
            self.report.write(type="row", file=file_of(test), name=str(test), isFault=True, **outcome)
        elif self.outcomes.get(id(test), {}).get("status") != "failed":
            self.outcomes[id(test)] = outcome

    addError = addFailure

    def addSubTest(self, test, subtest, error):
        if error:
            self.addFailure(test, error)

    def addUnexpectedSuccess(self, test):
        self.outcomes[id(test)] = {"status": "failed", "message": "it passes, and is marked as expected to fail"}

    def stopTest(self, test):
        outcome = self.outcomes.pop(id(test), {"status": "skipped"})
        if not stands_for_module(test):
            self.report.write(type="row", file=file_of(test), name=name_of(test), **outcome)
        elif outcome["status"] == "failed":
            self.report.write(type="row", file=file_of(test), name=WHOLE_FILE, isFault=True, **outcome)


def both(listener, method):
    def call(*arguments, **more):
        listener(*arguments, **more)
        return method(*arguments, **more)

    return call


def stands_for_module(test):
    """The loader makes up a test for a module that does not load, or that skips itself."""
    return type(test).__module__ == "unittest.loader"


def name_of(test):
    if hasattr(test, "_dt_test") or hasattr(test, "_testFunc"):
        return test.id()
    return "::".join(type(test).__qualname__.split(".") + [test._testMethodName])


def file_of(test):
    if stands_for_module(test):
        frames = FRAME.findall(str(getattr(test, "_exception", "")))
        file = next((path for path, _ in frames if not path.startswith((STANDARD, "<"))), None)
    elif hasattr(test, "_dt_test"):
        file = test._dt_test.filename
    else:
        file = getattr(module_of(test), "__file__", None)
    return file and os.path.normpath(os.path.join(START["cwd"], file))


def module_of(test):
    if isinstance(test, TestCase):
        return sys.modules.get(getattr(test, "_testFunc", type(test)).__module__)
    # As in `setUpClass (module.Class)` and `setUpModule (module)`.
    owner = str(test).partition("(")[2].rstrip(")")
    return sys.modules.get(owner if "Module" in str(test).split()[0] else owner.rpartition(".")[0])


def failure(error, file):
    """The error's own lines, and the last line of the test's file that it passed through."""
    # The loader's error holds the whole traceback of the import in its text.
    text = TRACEBACK.sub("", "".join(format_exception_only(*error[:2])))
    found = {"status": "failed", "message": text.strip()[:MAX_MESSAGE_LENGTH]}
    for path, line in FRAME.findall("".join(format_exception(*error))):
        if file and os.path.basename(path) == os.path.basename(file):
            found["line"] = int(line)
    return found


def leave_out(suite, files, omitted):
    """Every module is still imported, so a class that two of them hold runs as often as in the whole suite."""

    def is_wanted(test):
        return file_of(test) not in files and (file_of(test), name_of(test)) not in omitted

    tests = suite._tests if isinstance(suite, BaseTestSuite) else []
    tests[:] = [test for test in tests if not isinstance(test, TestCase) or is_wanted(test)]
    for test in tests:
        leave_out(test, files, omitted)


def run_reported(runner, run, suite, report):
    make_result = runner._makeResult

    def make_heard_result():
        result = make_result()
        Listener(report, result)
        return result

    runner._makeResult = make_heard_result
    # Stopping early would leave the other tests unreported. Django's parallel suite has its own setting.
    runner.failfast = False
    if hasattr(suite, "failfast"):
        suite.failfast = False
    # Its workers cannot hand back a failure unless tblib is installed, and a few files do not need them.
    if "only" in report.plan and hasattr(suite, "subsuites"):
        suite = TestSuite(suite.subsuites)
    leave_out(suite, set(report.plan["skip"]), omitted_in(report.plan))
    try:
        result = run(runner, suite)
    finally:
        del runner._makeResult
    if "only" in report.plan:
        # Python 3.12 fails a run without tests.
        result.testsRun = result.testsRun or 1
    if not result.shouldStop:
        report.write(type="end")
    return result


def hook(runner_class, start):
    START.update(start)
    run = runner_class.run
    # While one run holds the report, a runner that a test starts finds none.
    idle = []

    def run_hooked(self, test):
        report = idle.pop() if idle else open_report("unittest", **START)
        if not report:
            return run(self, test)
        try:
            return run_reported(self, run, test, report)
        finally:
            idle.append(report)

    runner_class.run = run_hooked
