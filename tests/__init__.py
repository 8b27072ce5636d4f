"""What must be set before the tests import anything."""

import os
import sys

# As in `trodden.cli`: idle BLAS threads spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# As in the scripts: without it, each process that a test starts compiles every package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
