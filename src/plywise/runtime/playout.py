"""A whole random playout as one function, with the rules inlined into it.

The state then lives in registers, and what only other rules would read is never computed. That
pays for small states, and is compiled only when a Monte Carlo search asks.
"""

from __future__ import annotations

from plywise.runtime import abi
from plywise.support.limits import RANDOM_BITS

NAME = "play_out"
_LARGEST_STATE, _MOST_LINES = 2048, 20_000


def _function(state_size: int, move_size: int, players: int) -> str:
    """With `abi.PLAY_OUT`'s arguments. It gives the plies played, or -1 if it could not finish."""
    payoffs = "".join(
        f"""
  %payoff{player} = call double @rule.utility(ptr %context, ptr %own, i64 {player}) alwaysinline
  %payoff_at{player} = getelementptr double, ptr %payoffs, i64 {player}
  store double %payoff{player}, ptr %payoff_at{player}"""
        for player in range(players)
    )
    return f"""
define i64 @{NAME}(ptr noalias %context, ptr noalias %state, ptr noalias %moves, i64 %room,
    ptr noalias %random, i64 %limit, ptr noalias %payoffs) nounwind {{
entry:
  %own = alloca [{state_size + abi.SLACK} x i8], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %own, ptr %state, i64 {state_size}, i1 0)
  %fault_at = getelementptr i8, ptr %context, i64 {abi.offset_of("fault")}
  br label %list
list:
  %plies = phi i64 [0, %entry], [%more, %play]
  %count = call i64 @rule.legal_moves(ptr %context, ptr %own, ptr %moves, i64 %room) alwaysinline
  %listing_fault = load i64, ptr %fault_at
  %listed = icmp eq i64 %listing_fault, 0
  %fits = icmp sle i64 %count, %room
  %is_sound = and i1 %listed, %fits
  br i1 %is_sound, label %look, label %give_up
look:
  %is_over = icmp eq i64 %count, 0
  br i1 %is_over, label %score, label %play
play:
  %before = load i64, ptr %random
  %product = mul i64 %before, {abi.RANDOM_MULTIPLIER}
  %after = add i64 %product, {abi.RANDOM_INCREMENT}
  store i64 %after, ptr %random
  %bits = lshr i64 %after, {64 - RANDOM_BITS}
  %scaled = mul i64 %bits, %count
  %index = lshr i64 %scaled, {RANDOM_BITS}
  %move = getelementptr [{move_size} x i8], ptr %moves, i64 %index
  call i64 @rule.play(ptr %context, ptr %own, ptr %own, ptr %move) alwaysinline
  %more = add i64 %plies, 1
  %playing_fault = load i64, ptr %fault_at
  %played = icmp eq i64 %playing_fault, 0
  %has_time = icmp slt i64 %more, %limit
  %goes_on = and i1 %played, %has_time
  br i1 %goes_on, label %list, label %give_up
score:{payoffs}
  ret i64 %plies
give_up:
  ret i64 -1
}}
"""


def with_playout(text: str, state_size: int, move_size: int, players: int) -> str | None:
    """`text` is the module of the rules."""
    if state_size > _LARGEST_STATE or text.count("\n") > _MOST_LINES:
        return None
    return text + _function(state_size, move_size, players)
