import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))  # for the plain solvers beside the tests
