"""damage.py CORE SEED ROUNDS TRACE QUESTION...

Damages a 64-bit core in a new way each round, and has trace read it, alone and with the question.
Fails if that ends in anything but an answer or an error. Prints how many runs gave an answer.
"""

import os
import random
import struct
import subprocess
import sys

WORD = 8


def parts_of(core: int) -> list[range]:
    """The headers, the notes, and the beginning of each segment."""
    header = os.pread(core, 64, 0)
    (table,) = struct.unpack_from("<Q", header, 32)
    size, count = struct.unpack_from("<HH", header, 54)
    parts = [range(table, table + size * count)] * 8 + [range(table)]
    for index in range(count):
        entry = os.pread(core, size, table + index * size)
        kind, _, offset, _, _, stored = struct.unpack_from("<IIQQQQ", entry)
        if stored > 0:
            parts += [range(offset, offset + min(stored, 8192))] * (8 if kind == 4 else 1)
    return parts


def damaged(word: bytes, chance: random.Random) -> bytes:
    value = int.from_bytes(word, "little")
    choices = [0, -1, -4096, value + 16, value - 4096, value ^ 1 << chance.randrange(64)]
    return (chance.choice(choices) % 2**64).to_bytes(WORD, "little")


def main() -> None:
    path, seed, rounds, trace, *question = sys.argv[1:]
    chance = random.Random(int(seed))
    core = os.open(path, os.O_RDWR)
    parts = parts_of(core)
    answers = 0
    for number in range(int(rounds)):
        places = {chance.choice(chance.choice(parts)) // WORD * WORD for _ in range(12)}
        originals = {place: os.pread(core, WORD, place) for place in sorted(places)}
        for place, word in originals.items():
            os.pwrite(core, damaged(word, chance), place)
        for command in ([trace, "--core", path], [trace, "--core", path, *question]):
            run = subprocess.run(command, capture_output=True, timeout=60, check=False)
            if run.returncode not in (0, 1) or b"\033" in run.stdout + run.stderr:
                sys.exit(f"round {number}: status {run.returncode}\n{run.stderr.decode()}")
            answers += run.returncode == 0
        for place, word in originals.items():
            os.pwrite(core, word, place)
    print(answers)


main()
