"""A bot that thinks inside an asyncio program, while the rest of the program runs on."""

import asyncio
import threading
from pathlib import Path

import plywise as pw


async def think(game, seconds):
    """Searches release the GIL, so a thread will do. Cancelling the task ends the search."""
    stop = threading.Event()
    try:
        result = await asyncio.to_thread(pw.search, game, seconds=seconds, stop=stop)
    finally:
        stop.set()
    return result.move


async def heartbeat(gaps):
    """It stands for the rest of the program: a chat, a server or a window."""
    clock = asyncio.get_running_loop().time
    while True:
        before = clock()
        await asyncio.sleep(0.01)
        gaps.append(clock() - before)


async def main(seconds=0.2):
    game, others, gaps = pw.load(Path(__file__).parent / "whist.py"), pw.player("random"), []
    await asyncio.to_thread(pw.prepare, game)
    beating = asyncio.create_task(heartbeat(gaps))
    while pw.outcome(game) is None:
        if game.to_move() == 0:
            move = await think(game, seconds)
            print("The bot plays", move)
        else:
            move = others.choose(game)
            await asyncio.sleep(0)  # Here a real program would await the other players.
        game = game.after(move)
    beating.cancel()
    print("Tricks:", *game.scores)
    print(f"The heart beat {len(gaps)} times, at most {1000 * max(gaps):.0f} ms apart.")


if __name__ == "__main__":
    asyncio.run(main())
