"""Python loads this at its start, in place of any other file of this name, which it therefore loads in turn."""

import os
import sys
from importlib.machinery import PathFinder

HERE = os.path.dirname(__file__)


def run(spec):
    module = type(sys)(spec.name)
    module.__file__, module.__spec__ = spec.origin, spec
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    return module


def own(name):
    """A module beside this one, whatever has become of sys.path."""
    return run(PathFinder.find_spec(name, [HERE]))


class AfterUnittest:
    """Hooks unittest once something imports it. Most processes never do."""

    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "unittest.runner" and is_wanted() else None
        if spec:
            load = spec.loader.exec_module

            def load_and_hook(module):
                load(module)
                own("ratchet_report")
                own("ratchet_unittest").hook(module.TextTestRunner, STARTED)

            spec.loader.exec_module = load_and_hook
        return spec


def is_wanted():
    return "RATCHET_REPORTS" in os.environ


# By the time that tests run, their imports may have changed both.
STARTED = {"cwd": os.getcwd(), "env": dict(os.environ)} if is_wanted() else None
if STARTED:
    sys.meta_path.insert(0, AfterUnittest())

hidden = PathFinder.find_spec(__name__, sys.path[sys.path.index(HERE) + 1 :]) if HERE in sys.path else None
if "RATCHET_PYTHON_FOLDERS" in os.environ:
    own("ratchet_project").install()
if hidden and hidden.origin:
    run(hidden)
