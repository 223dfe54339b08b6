"""The example's server and its bots play as separate processes, some through a bad relay."""
import heapq
import itertools
import math
import random
import re
import select
import socket
import threading
import time
import unittest
from collections import defaultdict

from processes import Case, wait_until

SIGHT = 320
TOKEN = "correct-horse-battery"


def open_socket():
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    made.bind(("127.0.0.1", 0))
    return made


def free_port():
    """For both protocols, and below those that the system hands out, so that it stays free."""
    while True:
        port = random.randrange(20000, 30000)
        with socket.socket(type=socket.SOCK_DGRAM) as udp, socket.socket() as tcp:
            try:
                for one in (udp, tcp):
                    one.bind(("127.0.0.1", port))
                return port
            except OSError:
                continue


class Relay(threading.Thread):
    """Loses a tenth of the datagrams and repeats some. Each takes 20 to 70 ms, so many overtake."""

    def __init__(self, server_port):
        super().__init__()
        self.server = ("127.0.0.1", server_port)
        self.front = open_socket()
        self.port = self.front.getsockname()[1]
        self.backs = {}
        self.captured = bytearray()
        self.is_running = True
        self.changes_ports = False
        self.start()

    def run(self):
        dice, order, waiting, opened = random.Random(1), itertools.count(), [], [self.front]
        while self.is_running:
            if self.changes_ports:
                self.backs, self.changes_ports = {}, False
            clients = {back: client for client, back in self.backs.items()}
            for ready in select.select([self.front, *clients], [], [], 0.002)[0]:
                data, sender = ready.recvfrom(2048)
                self.captured += data
                if ready is self.front and sender not in self.backs:
                    opened.append(self.backs.setdefault(sender, open_socket()))
                way = (self.front, clients[ready]) if ready in clients else (
                    self.backs[sender], self.server)
                for _ in range(dice.choices([0, 1, 2], [10, 85, 5])[0]):
                    due = time.monotonic() + dice.uniform(0.02, 0.07)
                    heapq.heappush(waiting, (due, next(order), data, *way))
            while waiting and waiting[0][0] < time.monotonic():
                _, _, data, by, to = heapq.heappop(waiting)
                by.sendto(data, to)
        for one in opened:
            one.close()

    def stop(self):
        self.is_running = False
        self.join()


def ships_of(process, kind="tick"):
    """By the time and the name, from lines like `tick 9: Ann at 6.00 8.50, health 9, 4 bolts`."""
    ships = defaultdict(dict)
    pattern = rf"^{kind} (\S+): (.*) at (\S+) ([^,\n]+)(, health \d+)?(, \d+ bolts)?\n"
    for when, name, x, y, health, bolts in re.findall(pattern, process.output(), re.M):
        ships[float(when)][name] = ((float(x), float(y)), health, bolts)
    return ships


class Match(Case):
    def relay(self):
        relay = Relay(self.udp_port)
        self.addCleanup(relay.stop)
        return relay

    def join(self, name, number, *arguments):
        bot = self.bot(name, "--trace", "--seconds", 1000, *arguments)
        bot.awaits(f"^joined as player {number}$")
        return bot

    def plays_on(self, server, *bots):
        """Until each has had 40 whole ticks that are later than the server's present one."""
        now = max(wait_until(lambda: ships_of(server), server.said))
        for bot in bots:
            wait_until(lambda: sum(tick > now for tick in ships_of(bot)) > 40, bot.said)

    def assert_agrees(self, truth, bot, own, players):
        """In each whole tick it has the server's ships that are in sight: all of its own, a
        friend's health too, and of an enemy only the place. One team has the odd numbers."""
        def team(name):
            return (players.index(name) + 1 if name in players else int(name.split()[1])) % 2

        ticks = ships_of(bot)
        self.assertGreater(len(ticks), 40)
        for tick, seen in ticks.items():
            for name, (place, health, bolts) in truth[tick].items():
                if name not in seen:
                    self.assertGreater(math.dist(place, truth[tick][own][0]), SIGHT - 1, tick)
                    continue
                self.assertLess(math.dist(place, seen[name][0]), 0.07, (tick, name))
                self.assertEqual(seen[name][1:], (health if team(name) == team(own) else "",
                                                  bolts if name == own else ""), (tick, name))
            self.assertLessEqual(set(seen), set(truth[tick]), tick)

    def assert_interpolates(self, truth, bot, own):
        """The others are drawn between two of the server's ticks, at the share that the time gives,
        and some at neither end. A busy machine or a respawn may spoil a few."""
        errors, between = [], 0
        for when, drawn in ships_of(bot, "drawn").items():
            tick, share = divmod(when, 1)
            for name in set(drawn) & set(truth[tick]) & set(truth[tick + 1]) - {own}:
                ends = truth[tick][name][0], truth[tick + 1][name][0]
                due = [a + share * (b - a) for a, b in zip(*ends)]
                errors.append(math.dist(due, drawn[name][0]) > 0.14)
                between += not errors[-1] and min(math.dist(due, end) for end in ends) > 0.2
        self.assertLess(sum(errors), len(errors) / 10)
        self.assertGreater(between, 0)

    def test_udp_and_websocket_players_chat_predict_and_agree(self):
        server = self.serve("--trace", "--report", 1)
        self.bot("Eve", program="stranger_bot").ends(1, 'the component "body" differs')
        ann = self.bot("Ann", "--trace", "--say", "Hello from Ann", "--seconds", 5)
        ann.awaits("^joined as player 1$")
        bob = self.bot("Bob", "--trace", "--say", "Hello from Bob", "--seconds", 4, "--websocket")
        self.bot("Ann").ends(1, "^disconnected: that name is taken$")
        for bot in (ann, bob):
            ticks, corrections = bot.ends(0, r"predicted (\d+) ticks, .* (\d+) times").groups()
            self.assertLess(int(corrections), int(ticks) / 2)
            bot.awaits("^<Bob> Hello from Bob$")
        ann.awaits("^<Ann> Hello from Ann$")
        for line in ('refused a client: the component "body"', "player 1 has left",
                     "player 2 has left", r"2 players, [\d.]+ ticks a second, [\d.]+ ms a tick .* "
                     r"[1-9]\d* kbit/s out"):
            server.awaits(f"^{line}")
        server.stop()
        truth = ships_of(server)
        for bot, name in ((ann, "Ann"), (bob, "Bob")):
            self.assert_agrees(truth, bot, name, ["Ann", "Bob"])
            self.assert_interpolates(truth, bot, name)

    def test_players_agree_after_a_new_port_a_kill_and_a_restart(self):
        server = self.serve("--trace", "--port", free_port())
        relay = self.relay()
        through = ("--address", "127.0.0.1", "--port", relay.port, "--token", TOKEN)
        ann = self.join("Ann", 1, *through, "--say", "Meet me at the north wall")
        bob = self.join("Bob", 2, *through)
        self.plays_on(server, ann, bob)

        relay.changes_ports = True
        wait_until(lambda: not relay.changes_ports, str)
        self.plays_on(server, ann, bob)
        ann.awaits("^<Ann> Meet me")
        self.assertEqual(re.findall("player .*", server.said()),
                         ["player 1 has joined", "player 2 has joined"])

        bob.kill()
        bob = self.join("Bob", 2, *through)
        self.plays_on(server, ann, bob)

        saved = int(server.stop(r"^saved tick (\d+)")[1])
        fingerprint = self.fingerprint
        again = self.serve("--trace", "--port", self.udp_port)
        again.awaits(f"^loaded tick {saved} ")
        self.assertEqual(self.fingerprint, fingerprint)
        self.plays_on(again, ann, bob)
        for bot, number in ((ann, 1), (bob, 2)):
            bot.stop("^predicted")
            self.assertEqual(re.findall(r"joined as player (\d+)", bot.said()), [str(number)] * 2)
        again.stop()

        before, after = ships_of(server), ships_of(again)
        first = min(after)
        went_on = [math.dist(place, after[first][name][0]) < 4.1 * (first - saved)
                   for name, (place, _, _) in before[saved].items()]
        self.assertGreater(sum(went_on), 15)  # Of 20, since a ship may have been shot down.
        for bot, name in ((ann, "Ann"), (bob, "Bob")):
            self.assert_agrees({**before, **after}, bot, name, ["Ann", "Bob"])
        self.assertIn(b"Firkin server", relay.captured)
        for secret in (TOKEN.encode(), b"north wall"):
            self.assertNotIn(secret, relay.captured)

    def test_websocket_player_returns_to_a_server_that_was_killed(self):
        server = self.serve("--trace", "--port", free_port())
        ann = self.join("Ann", 1, "--websocket")
        self.plays_on(server, ann)
        server.kill()
        self.serve("--port", self.tcp_port)
        ann.awaits("^joined as player 1\njoined as player 1$")


if __name__ == "__main__":
    unittest.main()
