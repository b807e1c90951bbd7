"""Makes the project's own modules importable, as an editable install would.

They come after the standard library and other installed packages, and before any installed copy of the project.
"""

import os
import sys
from importlib.machinery import PathFinder

STANDARD = os.path.dirname(os.__file__)


class OtherPackagesFirst:
    def __init__(self, folders, names):
        self.folders = folders
        self.names = [canonical(name) for name in names]

    def find_spec(self, name, path=None, target=None):
        if path or canonical(name) in self.names or not PathFinder.find_spec(name, self.folders):
            return None
        spec = PathFinder.find_spec(name, self.usual_path())
        if not spec or not spec.has_location:
            return None
        site = os.path.dirname(os.path.dirname(spec.origin) if spec.submodule_search_locations else spec.origin)
        return spec if is_site(site) and not self.is_copy(name, site) else None

    def usual_path(self):
        """sys.path as the project's own command has it, which may name the same folders earlier or later."""
        end = first_site()
        start = end - len(self.folders)
        return sys.path[:start] + sys.path[end:] if sys.path[start:end] == self.folders else sys.path

    def is_copy(self, module, site):
        """Whether an install of this project put the module there: one of its name, or with a module of its name."""
        for entry in os.listdir(site):
            name, kind = os.path.splitext(entry)
            if kind in (".dist-info", ".egg-info"):
                lists = [os.path.join(site, entry, file) for file in ("RECORD", "top_level.txt")]
                listed = next(filter(os.path.isfile, lists), None)
                modules = top_names(listed) if listed else [module]
                if module in modules and any(canonical(own) in self.names for own in [name.split("-")[0], *modules]):
                    return True
        return False


def top_names(file):
    with open(file, encoding="utf-8", errors="replace") as lines:
        return {line.strip().split("/")[0].split(".")[0] for line in lines}


def canonical(name):
    return name.lower().replace("-", "_").replace(".", "_")


def is_site(folder):
    return folder.endswith(("site-packages", "dist-packages"))


def first_site():
    # What PYTHONPATH names comes before the standard library, and may be named like a site.
    standard = sys.path.index(STANDARD) if STANDARD in sys.path else 0
    return next((at for at, entry in enumerate(sys.path) if at > standard and is_site(str(entry))), len(sys.path))


def install():
    folders = os.environ["RATCHET_PYTHON_FOLDERS"].split(os.pathsep)
    position = first_site()
    sys.path[position:position] = folders
    finder = OtherPackagesFirst(folders, os.environ.get("RATCHET_PYTHON_NAMES", "").split())
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
