"""Finds the packages, and compiles the engine for a wheel. The rest of the build is in pyproject.toml."""

import os
import re
import sys
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

# The modules that a step goes through.
ENGINE = """activate admit agenda arrive calls choose clock commit driver joins keys merging pace places plan
    predicates prefetch program quiet rest run snapshots state step tokens waiters"""
COMPILED = [
    *(f"gnsim/engine/{name}.py" for name in ENGINE.split()),
    *(f"gnsim/net/{name}.py" for name in ("context", "scopes", "values")),
    "gnsim/analysis/tallies.py",
]


def free_acyclic_objects_at_once(code):
    """Mend mypyc's C, which lets Python put off freeing any object that is nested deep.

    Python notes such an object in its header for the garbage collector. An `acyclic` class has none, so the note
    would overwrite other memory. An object is put off only if it is of the type whose function is named.
    """
    begin = rb"CPy_TRASHCAN_BEGIN\(self, (\w+)\)"
    return re.sub(begin, rb"CPy_TRASHCAN_BEGIN(self, (PyType_IS_GC(Py_TYPE(self)) ? \1 : NULL))", code)


def extensions():
    """Return the compiled engine. Editable installs stay plain, and so does any with GNSIM_PLAIN set."""
    if not {"bdist_wheel", "build_ext"} & set(sys.argv) or os.environ.get("GNSIM_PLAIN"):
        return []
    from mypyc.build import mypycify

    # The build has none of the libraries, so their types are unknown here. CI checks them.
    checks = ["--config-file=", "--no-site-packages", "--ignore-missing-imports", "--follow-imports=silent"]
    try:
        modules = mypycify([*checks, *COMPILED], opt_level="3", debug_level="0", group_name="gnsim.compiled")
    except (Exception, SystemExit):  # a later mypy may refuse what this one accepts
        return []
    for source in (Path(name) for module in modules for name in module.sources):
        source.write_bytes(free_acyclic_objects_at_once(source.read_bytes()))
    for module in modules if sys.platform == "linux" else ():  # lets one phase call another directly
        module.extra_compile_args = [*module.extra_compile_args, "-fno-semantic-interposition", "-fno-plt"]
    return modules


class BuildAllOrNothing(build_ext):
    """Leaves the engine plain if any module fails to compile, as where there is no C compiler."""

    def run(self):
        """Build them."""
        try:
            super().run()
        except (BaseError, CCompilerError, OSError) as error:
            self.warn(f"The engine is installed as plain Python, which is slower: {error}")
            for module in self.extensions:
                Path(self.get_ext_fullpath(module.name)).unlink(missing_ok=True)


setup(
    packages=[
        *find_packages(include=["gnsim", "gnsim.*"]),
        "gnsim.models",
        *(f"gnsim.models.{name}" for name in find_packages("models")),
    ],
    ext_modules=extensions(),
    cmdclass={"build_ext": BuildAllOrNothing},
)
