"""Where each source lies in the folder that STRANGERS names, and what it needs to be imported."""

import builtins
import importlib.metadata
import os
import subprocess
import sys
import types
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measuring import MissingError


def folder(*parts):
    if not os.environ.get("STRANGERS"):
        raise MissingError("the variable STRANGERS is not set")
    path = Path(os.environ["STRANGERS"], *parts).resolve()
    if not path.is_dir():
        raise MissingError(f"there is no folder {path}")
    return path


def installed_version(name):
    for found in importlib.metadata.distributions(name=name, path=[str(folder("packages"))]):
        return found.version
    raise MissingError(f"{name} is not in {folder('packages')}")


def stand_in_for_torch():
    """Some rules share a file with a network, which they never use."""
    torch, nn, functional = map(types.ModuleType, ("torch", "torch.nn", "torch.nn.functional"))
    torch.nn, nn.functional, nn.Module = nn, functional, object
    sys.modules.update({module.__name__: module for module in (torch, nn, functional)})


def restore_numpy_int():
    """NumPy 1.24 removed this name."""
    np.int = int


def restore_xrange():
    builtins.xrange = range


def choose_small_go_board():
    os.environ["BOARD_SIZE"] = "9"


@dataclass
class Source:
    name: str  # A package, or a repository as OWNER/NAME.
    inside: str = ""  # The repository's folder that goes on the path.
    needs: tuple = ()  # Other packages.
    prepare: object = None
    is_open: bool = False

    def version(self):
        if "/" not in self.name:
            return installed_version(self.name)
        command = ["git", "--git-dir", folder(self.name) / ".git", "rev-parse", "--short", "HEAD"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"

    def find(self):
        for package in self.needs:
            installed_version(package)
        if "/" in self.name:
            return folder(self.name, self.inside)
        installed_version(self.name)
        return folder("packages")

    def open(self):
        home = self.find()
        sys.path[:0] = [str(home), str(folder() / "packages")]
        if self.prepare:
            self.prepare()
        self.is_open = True
        return home


EASYAI = Source("easyAI")
CHESS = Source("chess")
SHOGI = Source("python-shogi")
CCHESS = Source("cchess")
PYDRAUGHTS = Source("pydraughts")
IMPARAAI = Source("imparaai-checkers")
PETTINGZOO = Source(
    "pettingzoo",
    needs=("gymnasium", "farama-notifications", "pygame"),
    prepare=choose_small_go_board,
)
OPEN_SPIEL = Source("open_spiel")
MCTS = Source("monte-carlo-tree-search")
MCTSPY = Source("mctspy")

AIMA = Source("aimacode/aima-python")
CLASSIC = Source("davecom/ClassicComputerScienceProblemsInPython", "Chapter8")
DLGO = Source("maxpumperla/deep_learning_and_the_game_of_go", "code", needs=("six",))
PAIP = Source("dhconnelly/paip-python", prepare=restore_xrange)
CS50 = Source("dtemir/harvard-CS50AI")
UDACITY = Source("udacity/artificial-intelligence", "Projects/3_Adversarial Search")
AIND = Source("udacity/AIND-Isolation")
BERKELEY = Source("kun4399/CS188_22sp", "multiagent")

ALPHA_ZERO = Source("suragnair/alpha-zero-general", prepare=restore_numpy_int)
MUZERO = Source("werner-duvaud/muzero-general", prepare=stand_in_for_torch)
JUNXIAOSONG = Source("junxiaosong/AlphaZero_Gomoku")
ADSP = Source("AppliedDataSciencePartners/DeepReinforcementLearning", prepare=restore_numpy_int)
HANDYRL = Source("DeNA/HandyRL", prepare=stand_in_for_torch)
GYM_BACKGAMMON = Source("dellalibera/gym-backgammon", "gym_backgammon/envs")

SUNFISH = Source("thomasahle/sunfish")
TECH_WITH_TIM = Source("techwithtim/Python-Checkers-AI", needs=("pygame",))
BRADBERRY_ULTIMATE = Source("jbradberry/ultimate_tictactoe", needs=("six",))
BRADBERRY_REVERSI = Source("jbradberry/reversi", needs=("six",))
MANCALA = Source("mdavolio/mancala")
HEX = Source("masouduut94/MCTS-agent-python")
YANGSHUN = Source("yangshun/2048-python")
