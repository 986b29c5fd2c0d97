from .main import REFUSED as REFUSED
from .main import run_program as run_program
from .output import PROGRESS_PREFIX as PROGRESS_PREFIX
