"""What befalls the server. `data` is its data directory as this process reaches it."""

import os
import shutil
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

import psutil

from tests.support.server import Server


@dataclass
class Faults:
    server: Server
    data: Path
    disk: Path
    chance: Random
    has_cut_a_mapped_file: bool = False

    def choose(self, count):
        every = [self.kill_worker, self.kill_server, self.damage_cache, self.damage_cache]
        every += [self.take_source_away, self.fill_data_disk, self.rename_folder]
        return self.chance.sample((every * count)[:count], count)

    def kill_worker(self):
        for child in psutil.Process(self.server.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                child.kill()

    def kill_server(self):
        self.server.process.kill()
        self.server.stop()
        self.server.start()
        self.has_cut_a_mapped_file = False

    def restart_if_ended_by_the_system(self):
        """No process outlives a read past the end of a file that it has mapped. Docker would do this."""
        if self.has_cut_a_mapped_file and self.server.process.poll() == -signal.SIGBUS:
            print("The server was started again after a mapped file was cut short.")
            self.kill_server()

    def damage_cache(self):
        cache, chance = self.data / "cache", self.chance
        with suppress(FileNotFoundError, IndexError):
            files = sorted(file for file in cache.rglob("*") if file.is_file())
            file, harm = chance.choice(files), chance.choice(["remove", "cut", "garble", "remove all"])
            if harm == "remove all":
                shutil.rmtree(cache, ignore_errors=True)
            elif harm == "remove":
                file.unlink()
            elif harm == "cut":
                self.has_cut_a_mapped_file |= file.name.endswith(("-shm", ".seg"))
                os.truncate(file, file.stat().st_size // 2)
            else:
                with file.open("r+b") as opened:
                    opened.write(chance.randbytes(min(file.stat().st_size, 8192)))

    def take_source_away(self):
        away = self.disk.rename(self.disk.with_name("away"))
        self.disk.mkdir()
        time.sleep(self.chance.uniform(0.2, 2))
        away.replace(self.disk)

    def fill_data_disk(self):
        with (self.data / "filler").open("wb", buffering=0) as filler, suppress(OSError):
            while True:
                filler.write(bytes(1 << 20))
        time.sleep(self.chance.uniform(0.5, 2))
        (self.data / "filler").unlink()

    def rename_folder(self):
        folder = self.chance.choice(sorted(self.disk.iterdir()))
        name = self.chance.choice(["renamed", "journal"])  # The files of a journal are read again.
        folder.rename(folder.with_name(f"{name}-{self.chance.getrandbits(32)}"))
