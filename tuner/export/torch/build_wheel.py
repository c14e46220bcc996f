"""pip's build backend for this folder.

The usual backends are downloaded first, and then cannot see the user's PyTorch. This one needs no
network, so a plain `pip install` works on a cluster too.
"""

import base64
import hashlib
import importlib.util
import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).parent


def find_torch() -> Path:
    spec = importlib.util.find_spec("torch")
    if spec and spec.origin:
        return Path(spec.origin).parent
    # pip hides the installed packages from a build, by means of these variables.
    hiding = ("PYTHONPATH", "PYTHONNOUSERSITE")
    question = "import importlib.util as u; print(u.find_spec('torch').origin)"
    answer = subprocess.run(
        [sys.executable, "-c", question],
        env={name: value for name, value in os.environ.items() if name not in hiding},
        capture_output=True,
        text=True,
    )
    if answer.returncode:
        raise SystemExit(f"Install PyTorch first: {sys.executable} has none")
    return Path(answer.stdout.strip()).parent


def choose_backend(torch: Path) -> str:
    """The first that was tuned and that this PyTorch was built for."""
    table = (HERE / "bundle/gfxtune_table.h").read_text()
    tuned = [
        str(name).lower() for name in re.findall(r"(?m)^#define GFXTUNE_TUNED_ON_(\w+)", table)
    ]
    for backend in tuned:
        if (torch / f"lib/libtorch_{backend}.so").exists():
            return backend
    raise SystemExit(f"The table is for {' and '.join(tuned)}, and the PyTorch in {torch} is not")


def runtime_flags(backend: str, torch: Path) -> tuple[list[str], list[str]]:
    """For compiling and for linking. PyTorch's own copy of the runtime is searched first."""
    if backend == "cuda":
        home = os.environ.get("CUDA_HOME", "/usr/local/cuda")
        folders = [f"{home}/include", *torch.parent.glob("nvidia/*/include")]
        # The driver's library, or where there is no card, the toolkit's stub.
        stubs = Path(home, "lib64/stubs")
        driver = [f"-L{stubs}", "-lcuda"] if stubs.exists() else ["-l:libcuda.so.1"]
        return [f"-idirafter{folder}" for folder in folders], ["-ltorch_cuda", *driver]
    if backend == "hip":
        home = os.environ.get("ROCM_PATH", "/opt/rocm")
        return [f"-idirafter{home}/include"], ["-ltorch_hip", f"-L{home}/lib", "-lamdhip64"]
    return [], ["-ldl"]


def build_library(name: str, folder: Path) -> bytes:
    torch = find_torch()
    # conda keeps the headers beside the libraries, outside the package.
    headers = [torch / "include", (torch / "lib/libtorch_cpu.so").resolve().parents[1] / "include"]
    if not any((each / "torch/csrc/stable/c/shim.h").exists() for each in headers):
        raise SystemExit(f"PyTorch 2.10 or later is needed, and the one in {torch} is older")
    backend = choose_backend(torch)
    compiling, linking = runtime_flags(backend, torch)
    compiling += [f"-idirafter{each}" for each in headers]
    compiling += ["-O2", "-fPIC", f"-I{HERE}/bundle", f"-DGFXTUNE_BUNDLE_{backend.upper()}", "-c"]
    cc, cxx = shlex.split(os.environ.get("CC", "cc")), shlex.split(os.environ.get("CXX", "c++"))
    cflags, cxxflags = (shlex.split(os.environ.get(each, "")) for each in ("CFLAGS", "CXXFLAGS"))
    source = HERE / "source"
    for command in (
        [*cc, *compiling, *cflags, "-xc", f"{source}/library.h"],
        [
            *cxx,
            *compiling,
            *cxxflags,
            "-std=c++20",
            f"-DNAMESPACE={name}",
            "-xc++",
            f"{source}/linear.hpp",
        ],
        [*cxx, "-shared", "-Wl,-z,defs,-Bsymbolic", "library.o", "linear.o", "-o", "library.so"]
        + [f"-L{torch}/lib", "-ltorch_cpu", *linking, "-pthread"],
    ):
        if subprocess.run(command, cwd=folder).returncode:
            raise SystemExit(f"This failed: {shlex.join(command)}")
    return (folder / "library.so").read_bytes()


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    table = json.loads((HERE / "package/table.json").read_text())
    package, version = f"{table['name']}_torch", table["version"]
    info = f"{package}-{version}.dist-info"
    tag = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
    sources = [*sorted(HERE.glob("package/*.py")), HERE / "package/table.json"]
    files = {f"{package}/{path.name}": path.read_bytes() for path in sources}
    with tempfile.TemporaryDirectory() as folder:
        files[f"{package}/library.so"] = build_library(table["name"], Path(folder))
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n"
        "Summary: Kernels tuned by gfxtune, as PyTorch operators\nRequires-Python: >=3.10\n"
    ).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    wheel, record = f"{package}-{version}-{tag}.whl", ""
    with zipfile.ZipFile(Path(wheel_directory, wheel), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode()
            record += f"{path},sha256={digest.rstrip('=')},{len(content)}\n"
        archive.writestr(f"{info}/RECORD", f"{record}{info}/RECORD,,\n")
    return wheel
