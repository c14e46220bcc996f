#!/usr/bin/env python3
"""Has PyTorch record a small transformer's GEMMs with TunableOp, and tunes that file untouched.

usage: tunableop_record.py [FLAG OF gfxtune run]...

Every logged key must end up in the database with a verified winner, and the problems must be those
that gfxtune derives from the same model's config. Needs PyTorch with a GPU. $GFXTUNE names the
program, and the files stay in $OUT, if it is set.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GFXTUNE = os.environ.get("GFXTUNE", "build/bin/gfxtune")
HIDDEN, HEADS, KV_HEADS, WIDTH, VOCABULARY, TOKENS = 1024, 16, 4, 2816, 8192, (16, 256)
HEAD_DIM = HIDDEN // HEADS
CONFIG = {
    "model_type": "llama",
    "num_hidden_layers": 1,
    "hidden_size": HIDDEN,
    "num_attention_heads": HEADS,
    "num_key_value_heads": KV_HEADS,
    "intermediate_size": WIDTH,
    "vocab_size": VOCABULARY,
    "dtype": "bfloat16",
}


def run_model(device: str) -> None:
    """One Llama block and its head, with projections fused as a server has them."""
    import torch
    from torch.nn import functional

    def linear(inputs: int, outputs: int) -> torch.nn.Linear:
        return torch.nn.Linear(inputs, outputs, bias=False, device=device, dtype=torch.bfloat16)

    qkv, output = linear(HIDDEN, (HEADS + 2 * KV_HEADS) * HEAD_DIM), linear(HIDDEN, HIDDEN)
    gate_up, down, head = (
        linear(HIDDEN, 2 * WIDTH),
        linear(WIDTH, HIDDEN),
        linear(HIDDEN, VOCABULARY),
    )
    with torch.no_grad():
        for tokens in TOKENS:
            x = torch.randn(tokens, HIDDEN, device=device, dtype=torch.bfloat16)
            heads = qkv(x).view(1, tokens, -1, HEAD_DIM).transpose(1, 2)
            q, k, v = heads.split([HEADS, KV_HEADS, KV_HEADS], dim=1)
            k, v = (part.repeat_interleave(HEADS // KV_HEADS, dim=1) for part in (k, v))
            attended = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + output(attended.transpose(1, 2).reshape(tokens, HIDDEN))
            gate, up = gate_up(x).chunk(2, dim=-1)
            head(x + down(functional.silu(gate) * up)).sum().item()
    print(f"PyTorch {torch.__version__} ran the model on {device}", flush=True)


def record(folder: Path) -> Path:
    """In a process of its own, because PyTorch finishes the file as it exits."""
    settings = {
        "PYTORCH_TUNABLEOP_ENABLED": "1",
        "PYTORCH_TUNABLEOP_TUNING": "0",
        "PYTORCH_TUNABLEOP_RECORD_UNTUNED": "1",
    }
    command = [sys.executable, str(Path(__file__).resolve()), "--run-model", "cuda"]
    subprocess.run(command, cwd=folder, env=os.environ | settings, check=True)
    return folder / "tunableop_untuned0.csv"


def tune_and_check(untuned: Path, flags: list[str]) -> bool:
    print(untuned.read_text(), end="", flush=True)
    database, config = untuned.with_name("tunableop.db"), untuned.with_name("llama.json")
    status = subprocess.run(
        [GFXTUNE, "run", str(untuned), "--db", str(database), *flags]
    ).returncode
    query = "SELECT origin, problem, instance, time_us FROM workloads JOIN best USING (problem)"
    rows = sqlite3.connect(database).execute(query).fetchall()
    for origin, problem, instance, time_us in rows:
        print(f"{origin} -> {problem}: {instance}, {time_us:.1f} us")

    config.write_text(json.dumps(CONFIG))
    tokens = ",".join(map(str, TOKENS))
    listing = subprocess.check_output(
        [GFXTUNE, "problems", str(config), "--tokens", tokens, "--format", "json"]
    )
    derived = {entry["problem"] for entry in json.loads(listing)}
    logged = {f"tunableop:{line}" for line in untuned.read_text().split()}
    tuned = {row[0] for row in rows}
    same = derived == {row[1] for row in rows}
    print(
        f"exit status {status}; {len(logged & tuned)} of {len(logged)} keys have a verified winner"
    )
    print(f"the {len(derived)} problems from the config are {'the same' if same else 'DIFFERENT'}")
    return status == 0 and logged == tuned and same


def main() -> int:
    if sys.argv[1:2] == ["--run-model"]:
        run_model(sys.argv[2])
        return 0
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        ok = tune_and_check(record(Path(os.environ.get("OUT", scratch))), sys.argv[1:])
    print(f"{time.monotonic() - start:.0f} s in all")
    return 0 if ok else 1


if __name__ == "__main__":
    sys.exit(main())
