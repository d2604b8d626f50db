"""Twenty clients analyse at once, while another asks for positions. For Linux."""

import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

CLIENTS, SECONDS = 20, 1


def megabytes(server, field):
    lines = Path(f"/proc/{server.pid}/status").read_text().splitlines()
    return int(next(line for line in lines if line.startswith(field)).split()[1]) >> 10


def measure(server, api):
    def analyse(number):
        ask = {"game": ("connect-four", "reversi", "go")[number % 3], "seconds": SECONDS}
        ask["options"] = ({"position": "1" * (number % 5) + "72"}, {}, {"size": 9})[number % 3]
        lines = api.post("analyse", json=ask).text.splitlines()
        assert lines and "error" not in lines[-1], lines

    for number in range(3):  # Compiles.
        analyse(number)
    before, delays = megabytes(server, "VmRSS"), []
    with ThreadPoolExecutor(CLIENTS) as pool:
        jobs = [pool.submit(analyse, number) for number in range(CLIENTS)]
        while not all(job.done() for job in jobs):
            began = time.perf_counter()
            api.post("position", json={"game": "connect-four", "moves": ["4"]}).raise_for_status()
            delays.append(1000 * (time.perf_counter() - began))
            time.sleep(0.1)
        for job in jobs:
            job.result()
    print(f"A position takes {statistics.median(delays):.0f} ms, and at most {max(delays):.0f} ms.")
    print(f"Memory: {before} MB idle, and at most {megabytes(server, 'VmHWM')} MB.")


if __name__ == "__main__":
    command = [
        sys.executable,
        "-m",
        "plywise",
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        "0",
        "--no-open",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(
                base_url=server.stdout.readline().strip() + "api", timeout=300, trust_env=False
            ) as api:
                measure(server, api)
        finally:
            server.terminate()
