"""Make `.venv` and install Trodden into it, unless that is done. Usage: environment.py [EXTRA]

This runs before anything is installed, so it uses the standard library alone.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
LOG = VENV / "install.log"
STAMP = VENV / "installed.txt"
# constraints.txt is known to install up to here. A later Python may need later releases.
LATEST_TESTED = (3, 13)


def prepare(extras: set[str]) -> None:
    # The path counts too: an environment points into its checkout, and a copied or moved one points astray.
    inputs = [bytes(ROOT), (ROOT / "pyproject.toml").read_bytes(), (ROOT / "constraints.txt").read_bytes()]
    wanted = {hashlib.sha256(b"\0".join(inputs)).hexdigest(), *extras}
    if is_installed(wanted):
        return
    VENV.mkdir(exist_ok=True)
    fcntl.flock(os.open(VENV, os.O_RDONLY), fcntl.LOCK_EX)  # until exit; two scripts may start at once
    if is_installed(wanted):
        return
    STAMP.unlink(missing_ok=True)
    if not succeeds("import sys; assert sys.version_info >= (3, 11) and sys.prefix != sys.base_prefix"):
        say(f"Making a Python environment in {VENV}")
        venv.create(VENV, clear=True, symlinks=True)
    install(extras)
    STAMP.write_text("\n".join(sorted(wanted)))


def is_installed(wanted: set[str]) -> bool:
    return STAMP.exists() and wanted <= set(STAMP.read_text().split()) and succeeds("import trodden")


def succeeds(code: str) -> bool:
    return PYTHON.exists() and subprocess.run([PYTHON, "-I", "-c", code], capture_output=True).returncode == 0


def find_pip() -> list[str]:
    """A command that runs pip on the environment. Debian's Python comes without ensurepip, and so without pip there."""
    if succeeds("import pip") or succeeds("import ensurepip; ensurepip.bootstrap(default_pip=True)"):
        return [str(PYTHON), "-m", "pip"]
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    for wheel in Path("/usr/share/python-wheels").glob("pip-*.whl"):
        return [str(PYTHON), str(wheel / "pip")]
    if pip := shutil.which("pip3"):
        return [pip, "--python", str(PYTHON)]
    sys.exit("trodden: This Python has no pip. On Debian or Ubuntu, run `sudo apt install python3-venv` and try again.")


def install(extras: set[str]) -> None:
    say("Installing Python packages (only when they have changed; a minute or two)")
    # Most of what is installed is never imported, so compiling it all beforehand is time lost.
    command = [*find_pip(), "install", "--no-compile", "--no-input", "--disable-pip-version-check"]
    if succeeds(f"import sys; assert sys.version_info[:2] <= {LATEST_TESTED}"):
        command += ["--constraint", "constraints.txt"]
    command += ["--editable", f".[{','.join(extras)}]" if extras else "."]
    with (
        LOG.open("w", buffering=1) as log,
        subprocess.Popen(
            command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as pip,
    ):
        collected = 0
        for line in pip.stdout or ():
            log.write(line)
            if line.startswith("Collecting "):
                collected += 1
                if collected % 20 == 0:
                    say(f"  {collected} packages found")
            elif line.startswith("Installing collected packages"):
                say("  unpacking")
    if pip.returncode != 0:
        sys.exit(f"trodden: Cannot install the Python packages: {cause(LOG.read_text())} The log is {LOG}.")


def cause(log: str) -> str:
    if "Retrying (Retry(" in log:
        return "the package index cannot be reached. Check the network, HTTPS_PROXY and PIP_INDEX_URL."
    lines = [line.strip() for line in log.splitlines() if line.strip()] or ["pip was stopped"]
    errors = [line[len("error:") :].strip() for line in lines if line.lower().startswith("error:")]
    return f"{(errors or lines[-1:])[0][:300].rstrip('.')}. Mend that and run this again."


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        prepare(set(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except (OSError, ValueError) as error:
        sys.exit(f"trodden: Cannot make the environment in {VENV}: {error}. Use a clone that this user can write to.")
