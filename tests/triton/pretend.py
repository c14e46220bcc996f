#!/usr/bin/env python3
"""For GFXTUNE_PYTHON over the HIP runtime's double: a server whose kernel is pretend.c.

The double passes one argument to a launch and gives every launch 40 us, so arguments are pushed
one by one, and a configuration's time is a number of idle launches.
"""

import json
import os

# Idle launches on the first product and on the second. The third is best over both, and far from
# best on either. The fifth is the default, and the sixth makes Triton abort.
COSTS = {16: (0, 40), 32: (40, 0), 64: (12, 12), 128: (30, 30), 256: (20, 20), 512: None}


def launch(entry, argument, is_staging=False):
    shape = {"grid": [1, 1, 1], "threads": 64, "shared_bytes": 0, "is_staging": is_staging}
    return shape | {"code": os.environ["PRETEND"], "entry": entry, "arguments": [argument]}


def launches(request, costs):
    fields, names = request["problem"]["fields"], [t["name"] for t in request["problem"]["tensors"]]
    tensor = {name: {"tensor": index, "offset": 0} for index, name in enumerate(names)}
    is_first, workspace = fields["a_rows"] == "token", {"tensor": -1, "offset": 0}
    sizes = [int(fields[name]) for name in ("groups", "n", "k")]
    sizes = [{"bits": size} for size in (*sizes, int(fields["top_k"]) if is_first else 1)]
    staging = [launch("push", each, True) for each in (sizes[0], tensor["ends"])]
    pushes = [
        launch("push", each) for each in (*sizes, workspace, *map(tensor.get, ("pairs", "a", "b")))
    ]
    idling = [launch("idle", {"bits": 0})] * costs[not is_first]
    return [
        *staging,
        launch("stage", workspace, True),
        *pushes,
        *idling,
        launch("run", tensor["out"]),
    ]


def answer(request):
    server = request["server"]
    names = {f"{server}.BLOCK_SIZE_M{rows}.num_warps4": costs for rows, costs in COSTS.items()}
    if request["do"] == "identify":
        return {"about": f"{server} 1.0, Triton 3.6.0 (pretend)", "fingerprint": "0"}
    if request["do"] == "list":
        return {"instances": list(names), "default": list(names)[4]}
    if request["do"] == "plan":
        return {"workspace_bytes": 64, "build_key": request["problem"]["fields"]["a_rows"]}
    if not names[request["instance"]]:
        print("LLVM ERROR: no such layout", flush=True)
        os.abort()
    return {"launches": launches(request, names[request["instance"]])}


with open(3, "rb") as requests:
    for line in requests:
        os.write(3, json.dumps(answer(json.loads(line))).encode() + b"\n")
