"""Runs the example's programs, each test in a folder of its own, and reads what they print."""
import os
import re
import subprocess
import time
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

PROGRAMS = Path(os.environ["PROGRAMS"]).resolve()
# It is only there to end a hang.
PATIENCE = 90


def wait_until(condition, describe):
    give_up_at = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < give_up_at, describe()
        time.sleep(0.02)
    return result


class Process:
    def __init__(self, folder, log, command):
        self.log = log
        with log.open("w") as out:
            self.process = subprocess.Popen([str(part) for part in command], cwd=folder,
                                            stdout=out, stderr=subprocess.STDOUT)

    def output(self):
        return self.log.read_text()

    def said(self):
        return re.sub(r"^(tick|drawn) .*\n?", "", self.output(), flags=re.M)

    def awaits(self, pattern):
        def search():
            has_ended = self.process.poll() is not None
            found = re.search(pattern, self.said(), re.M)
            assert found or not has_ended, f"/{pattern}/ is not in:\n{self.said()}"
            return found
        return wait_until(search, self.said)

    def ends(self, status, pattern=""):
        assert self.process.wait(PATIENCE) == status, self.said()
        return self.awaits(pattern)

    def stop(self, pattern=""):
        self.process.terminate()
        return self.ends(0, pattern)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Case(unittest.TestCase):
    def setUp(self):
        temporary = TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        self.count = 0

    def start(self, program, *arguments):
        self.count += 1
        started = Process(self.folder, self.folder / f"{self.count}.log",
                          [PROGRAMS / program, *arguments])
        self.addCleanup(started.kill)
        return started

    def serve(self, *arguments):
        server = self.start("ships_server", "--port", 0, *arguments)
        self.fingerprint = server.awaits(r"--fingerprint (\S{95})$")[1]
        ports = server.awaits(r"UDP port (\d+) and TCP port (\d+)")
        self.udp_port, self.tcp_port = int(ports[1]), int(ports[2])
        return server

    def bot(self, name, *arguments, program="ships_bot"):
        port = self.tcp_port if "--websocket" in arguments else self.udp_port
        check = [] if "--authorities" in arguments else ["--fingerprint", self.fingerprint]
        return self.start(program, "--name", name, "--port", port, *check, *arguments)
