"""Makes a job's imports, or runs a framework's smoke test from a given device on, and announces each step first."""
import sys

# Before any other import: with -c, older Pythons put the working directory first.
sys.path[:] = [entry for entry in sys.path if entry]

import json
import os
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

plan = json.loads(sys.argv.pop())  # some packages read the arguments as they are imported
# What the framework prints goes to standard error, so that it cannot garble an event.
events = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)


def emit(**event: object) -> None:
    events.write("\nenvcheck-smoke " + json.dumps(event) + "\n")
    events.flush()


def end(**event: object) -> None:
    emit(**event)
    os._exit(0)  # tearing down a broken context can hang


def expect(got: float, want: float) -> None:
    if not abs(got - want) <= abs(want) / 100:
        raise ArithmeticError(f"the result is {got!r}, and should be {want!r}")


class Fence:
    """The first finder of modules. It lets none of the job's own be imported."""

    def __init__(self, own: "dict[str, list[str]]") -> None:
        self.own = own
        self.starting = True
        self.asking = {""}  # another finder may ask all the rest in its turn

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if path is not None or name in self.asking:
            return None
        self.asking.add(name)
        try:
            return self.find(name)
        finally:
            self.asking.discard(name)

    def find(self, name: str) -> "ModuleSpec | None":
        for finder in sys.meta_path:
            spec = finder.find_spec(name, None) if hasattr(finder, "find_spec") else None
            if spec is not None:
                break
        else:
            spec = PathFinder.find_spec(name, list(self.own))
            if spec is not None and spec.has_location:
                self.refuse(name)
            return None
        places = spec.submodule_search_locations or [spec.origin if spec.has_location and spec.origin else ""]
        for place in filter(None, places):
            installed = self.own.get(os.path.realpath(os.path.dirname(place)))
            if installed is not None and name not in installed and (spec.has_location or self.holds_code(place)):
                self.refuse(name)
        return spec

    @staticmethod
    def holds_code(folder: str) -> bool:
        return any(name.endswith((".py", ".pyc", ".so")) for _, _, names in os.walk(folder) for name in names)

    def refuse(self, name: str) -> None:
        if self.starting:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        end(skip=f"it would import {name}, which is the job's own code")


def start_behind(own: "dict[str, list[str]]", first: "list[str]") -> None:
    import site

    fence = Fence(own)
    sys.meta_path.insert(0, fence)
    sys.path[:0] = first
    site.main()
    sys.path[:] = [entry for entry in sys.path if own.get(os.path.realpath(entry)) != []]
    fence.starting = False


scope: "dict[str, Any]" = {"expect": expect, "skip": ""}


def attempt(step: str, code: str, **where: object) -> None:
    emit(step=step, **where)
    try:
        exec(code, {"__name__": "__main__"} if "statement" in where else scope)  # noqa: S102
    except BaseException as error:  # noqa: BLE001
        end(error=f"{type(error).__name__}: {str(error).strip()}")


if plan["Fence"]:
    start_behind(plan["Fence"]["Own"], plan["Fence"]["First"])
if plan["Statements"]:
    for statement in plan["Statements"]:
        attempt("import", statement, statement=statement)
    end(imported=True)
attempt("import", plan["Import"])
if scope["skip"]:
    end(skip=scope["skip"])
attempt("CUDA start-up", plan["Devices"])
if not scope["devices"]:
    end(error="CUDA offers no device")
emit(devices=[{"ordinal": i, "name": name, "uuid": uuid} for i, (name, uuid) in enumerate(scope["devices"])])
for ordinal in range(plan["FirstDevice"], 1 if plan["Once"] else len(scope["devices"])):
    scope["ordinal"] = ordinal
    for step in plan["Step"]:
        attempt(step["Name"], step["Code"], device=ordinal)
        if scope["skip"]:
            end(skip=scope["skip"])
end(done=True)
