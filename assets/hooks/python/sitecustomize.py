"""Python loads this at its start, in place of any other file of this name, which it therefore loads in turn."""

import os
import sys
from importlib.machinery import PathFinder


def run(spec):
    module = type(sys)(spec.name)
    module.__file__, module.__spec__ = spec.origin, spec
    spec.loader.exec_module(module)


class AfterUnittest:
    """Hooks unittest once something imports it. Most processes never do."""

    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "unittest.runner" else None
        if spec:
            load = spec.loader.exec_module

            def load_and_hook(module):
                load(module)
                __import__("ratchet_unittest").hook(module.TextTestRunner, STARTED)

            spec.loader.exec_module = load_and_hook
        return spec


# By the time that tests run, their imports may have changed both.
STARTED = {"cwd": os.getcwd(), "env": dict(os.environ)} if "RATCHET_REPORTS" in os.environ else None
if STARTED:
    sys.meta_path.insert(0, AfterUnittest())

here = os.path.dirname(__file__)
hidden = PathFinder.find_spec(__name__, sys.path[sys.path.index(here) + 1 :]) if here in sys.path else None
if "RATCHET_PYTHON_FOLDERS" in os.environ:
    __import__("ratchet_project").install()
if hidden and hidden.origin:
    run(hidden)
