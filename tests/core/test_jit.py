import shutil
import subprocess
import sys
from pathlib import Path

import bkcore
from bkcore.jit import kernel

USERS = ["cell_graph.sweep", "layers.passage", "modes.velocity", "rays.trace_rays"]
BYSTANDER = "tape.play"


def cache_folders(root):
    """Where numba would keep each kernel, for the copy of the package in `root`."""
    names = [*USERS, BYSTANDER]
    script = f"from bkcore.forward import {', '.join(name.split('.')[0] for name in USERS)}\n"
    script += "from bkcore.bands import tape\n"
    script += "".join(f"print({name}.stats.cache_path)\n" for name in names)
    return subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).splitlines()


def test_a_change_to_intrinsics_recompiles_their_users_and_no_others(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    package = shutil.copytree(Path(bkcore.__file__).parent, tmp_path / "bkcore")
    before = cache_folders(tmp_path)
    with (package / "forward" / "vectors.py").open("a") as file:
        file.write("# changed\n")
    moved = [old != new for old, new in zip(before, cache_folders(tmp_path), strict=True)]
    assert moved == [True] * len(USERS) + [False]


def test_a_kernel_can_be_written_in_a_notebook_cell():
    scope = {"kernel": kernel}
    exec(compile("@kernel\ndef half(x):\n    return x / 2", "<cell 1>", "exec"), scope)
    assert scope["half"](3.0) == 1.5
