"""Reports each pytest result to Ratchet.

pytest finds this plugin through the dist-info folder beside it.
"""

import os
import re

import pytest
from ratchet_report import MAX_MESSAGE_LENGTH, WHOLE_FILE, omitted_in, open_report

NO_TESTS_COLLECTED = 5
# A frame of a traceback, in pytest's style or in Python's.
FRAME = re.compile(r'^(?:([^:\n]+):| *File "(.+)", line )(\d+)', re.MULTILINE)
# In Python's style: an error that led to the next, and a member of a group of errors.
CAUSE = re.compile(r"^Traceback .*\n(?: .*\n)*(\S.*(?:\n.+)*)\n\n(?:The above exception|During handling)", re.MULTILINE)
MEMBER = re.compile(r"^ {4,}\| (\S+: .*)", re.MULTILINE)


class Reporter:
    def __init__(self, report):
        self.plan = report.plan
        self.write = report.write
        self.root = os.getcwd()
        self.phases = {}
        self.paths = {}

    def configure(self, config):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        follow(self.plan, config)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node):
        """The workers of xdist read the command line for themselves."""
        node.workerinput["ratchet"] = self.plan

    def pytest_itemcollected(self, item):
        """The id of a test outside the root folder, as under `-c config/pytest.ini`, does not give its file."""
        self.paths[item.nodeid] = file_of(item)

    def row(self, report, status, **more):
        path, _, name = report.nodeid.partition("::")
        file = self.paths.get(report.nodeid) or os.path.normpath(os.path.join(self.root, path))
        if status == "failed":
            more.update(failure(report, file))
        self.write(type="row", file=file, name=name or WHOLE_FILE, status=status, **more)

    def pytest_collectreport(self, report):
        if report.failed:
            self.row(report, "failed", isFault=True)

    def pytest_runtest_logreport(self, report):
        if report.when == "setup":
            self.phases[report.nodeid] = []
        self.phases.setdefault(report.nodeid, []).append(report)
        if report.when != "teardown" and report.when != "???":
            return
        phases = self.phases.pop(report.nodeid)
        # Of a test that is tried again, the last try is the result.
        if any(phase.outcome == "rerun" for phase in phases):
            return
        failed = [phase for phase in phases if phase.failed]
        # Each subtest is a call of its own, and the code under test can raise a skip in one.
        called = [phase for phase in phases if phase.when == "call"]
        passed = called and all(phase.passed and not hasattr(phase, "wasxfail") for phase in called)
        self.row(failed[0] if failed else report, "failed" if failed else "passed" if passed else "skipped")

    def pytest_internalerror(self, excrepr):
        self.write(type="row", name="(internal error)", status="failed", isFault=True, message=str(excrepr)[-MAX_MESSAGE_LENGTH:])

    def pytest_keyboard_interrupt(self, excinfo):
        self.write(type="row", name="(interrupted)", status="failed", isFault=True, message=str(excinfo.value))

    def pytest_sessionfinish(self, session, exitstatus):
        if exitstatus == NO_TESTS_COLLECTED and "only" in self.plan:
            session.exitstatus = 0
        self.write(type="end")


class Omitter:
    def __init__(self, plan):
        self.omitted = omitted_in(plan)

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if (file_of(item), item.nodeid.partition("::")[2]) not in self.omitted]


def file_of(item):
    return str(getattr(item, "path", None) or item.fspath)


def follow(plan, config):
    if plan["omit"]:
        config.pluginmanager.register(Omitter(plan))
    if "only" in plan:
        # pytest's own style parses the test's whole file again for each failure.
        config.option.tbstyle = "native"
    # Stopping early would leave the other tests unreported.
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    if plan["testsOnly"]:
        config.option.cov_fail_under = config.known_args_namespace.cov_fail_under = 0
    skip = set(plan["skip"])
    config.option.ignore = list(config.option.ignore or []) + sorted(skip)
    wanted = [word for word in config.args if os.path.abspath(word.split("::")[0]) not in skip]
    config.args = wanted or config.args


def errors_in(longrepr, text):
    """The same in either style, since failures are compared by their messages."""
    crash = getattr(longrepr, "reprcrash", None)
    if not crash:
        return "\n".join(line[1:] for line in text.splitlines() if line.startswith("E "))
    causes = [cause.message for _, cause, _ in getattr(longrepr, "chain", [])[:-1] if cause] or CAUSE.findall(text)
    return "\n".join(causes + [crash.message] + MEMBER.findall(text))


def failure(report, file):
    """The error's own lines, and the last line of the test's file that it passed through."""
    text = report.longreprtext
    lines = errors_in(report.longrepr, text).splitlines()
    found = {"message": ("\n".join(line.strip() for line in lines) or text)[:MAX_MESSAGE_LENGTH]}
    for path, native_path, number in FRAME.findall(text):
        if os.path.basename(path or native_path) == os.path.basename(file):
            found["line"] = int(number)
    return found


opened = open_report("pytest", os.getcwd(), dict(os.environ))
reporter = opened and Reporter(opened)


def pytest_configure(config):
    global reporter
    if reporter:
        reporter.configure(config)
        config.pluginmanager.register(reporter)
        reporter = None
    elif "ratchet" in getattr(config, "workerinput", {}):
        follow(config.workerinput["ratchet"], config)
