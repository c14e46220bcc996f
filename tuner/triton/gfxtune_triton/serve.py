"""Answers gfxtune's requests, a line of JSON each, until it hangs up."""

import errno
import importlib
import importlib.util
import json
import os
import sys
import traceback
from typing import Any

from .protocol import Device, Failure, Json, MachineFault, Refusal

SOCKET = 3
OLDEST_TRITON = (3, 6)


def require_triton() -> None:
    try:
        import triton
    except ImportError as error:
        raise MachineFault(
            f"{sys.executable} cannot import Triton ({error}); "
            "set GFXTUNE_PYTHON to a Python that can"
        ) from error
    if tuple(int(part) for part in triton.__version__.split(".")[:2]) < OLDEST_TRITON:
        raise MachineFault(
            f"{sys.executable} has Triton {triton.__version__}, "
            f"and gfxtune needs {OLDEST_TRITON[0]}.{OLDEST_TRITON[1]} or later"
        )


def subject_of(request: Json) -> Any:
    """The module that answers. Looking for a server that is not there imports nothing."""
    server = request.get("server")
    if server and request["do"] == "identify" and not importlib.util.find_spec(server):
        raise Refusal(f"{sys.executable} has no package {server}; GFXTUNE_PYTHON names another")
    require_triton()
    return importlib.import_module(".experts" if server else ".family", __package__)


def answer(request: Json) -> Json:
    subject, device = subject_of(request), Device(**request["device"])
    from . import jit

    jit.target(device)
    if request["do"] == "identify":
        return dict(subject.identify(request, device))
    if request["do"] == "list":
        return dict(subject.list_instances(request, device))
    program = subject.program(request, device)
    return jit.plan(program, device) if request["do"] == "plan" else jit.build(program, device)


def explain(error: BaseException) -> str:
    """Triton wraps a mistake in an exception for each function on the way to it."""
    while type(error.__cause__) is type(error) and error.__cause__:
        error = error.__cause__
    return "".join(traceback.format_exception_only(type(error), error)).strip()


def answer_or_fail(request: Json) -> Json:
    try:
        return answer(request)
    except Failure as error:
        return {"error": str(error), "status": error.status}
    except Exception as error:
        is_machines = isinstance(error, MemoryError) or (
            isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EACCES)
        )
        return {
            "error": explain(error),
            "status": (MachineFault if is_machines else Failure).status,
        }


def main() -> None:
    os.set_inheritable(SOCKET, False)
    with open(SOCKET, "rb") as requests, open(SOCKET, "wb", closefd=False) as replies:
        for line in requests:
            replies.write(json.dumps(answer_or_fail(json.loads(line))).encode() + b"\n")
            replies.flush()
    os._exit(0)  # Triton takes a while to tear down
