"""Runs a framework's smoke test from a given device on, and announces each step before it starts."""
import sys

# Before any other import: with -c, older Pythons put the working directory first.
sys.path[:] = [entry for entry in sys.path if entry]

import json
import os

plan, first = json.loads(sys.argv[1]), int(sys.argv[2])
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
        raise ArithmeticError("the result is %r, and should be %r" % (got, want))


scope = {"expect": expect, "skip": ""}


def attempt(step: str, code: str, device: object = None) -> None:
    emit(step=step, device=device)
    try:
        exec(code, scope)
    except BaseException as error:
        end(error="%s: %s" % (type(error).__name__, str(error).strip()))


attempt("import", plan["Import"])
if scope["skip"]:
    end(skip=scope["skip"])
attempt("CUDA start-up", plan["Devices"])
if not scope["devices"]:
    end(error="CUDA offers no device")
emit(devices=[{"ordinal": i, "name": name, "uuid": uuid} for i, (name, uuid) in enumerate(scope["devices"])])
for ordinal in range(first, len(scope["devices"])):
    scope["ordinal"] = ordinal
    for step in plan["Step"]:
        attempt(step["Name"], step["Code"], ordinal)
end(done=True)
