"""The example's server as others meet it: OpenSSL, certificates, browsers' requests, its files."""
import base64
import http.client
import os
import shutil
import socket
import ssl
import subprocess
import sys
import unittest

from processes import PATIENCE, Case

BOTH = ([], ["--websocket"])
CURVE = "-newkey ec -pkeyopt ec_paramgen_curve:P-256"


class Certificates(Case):
    def openssl(self, arguments, check=True):
        return subprocess.run(["openssl", *arguments.split()], cwd=self.folder, check=check,
                              text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=PATIENCE).stdout

    def certify(self, name, issuer=None, key=CURVE, days=9,
                extension="subjectAltName=DNS:localhost"):
        (self.folder / "extensions").write_text(extension)
        signer = f"-CA {issuer}.pem -CAkey {issuer}.key" if issuer else f"-signkey {name}.key"
        self.openssl(f"req -new {key} -nodes -subj /CN={name} -keyout {name}.key -out request")
        self.openssl(f"x509 -req -in request {signer} -set_serial 1 -days {days} "
                     f"-extfile extensions -out {name}.pem")

    def authority(self, name, issuer=None):
        self.certify(name, issuer, extension="basicConstraints=critical,CA:true")

    def assert_bots_join(self, *arguments):
        for number, over in enumerate(BOTH):
            bot = self.bot(f"pilot {number}", *over, *arguments)
            bot.awaits("^joined")
            bot.stop()

    def assert_bots_refuse(self, words, *arguments):
        for over in BOTH:
            self.bot("Ann", *over, *arguments).ends(1, f"^disconnected: .*{words}")

    def test_server_makes_a_private_certificate_which_openssl_takes(self):
        server = self.serve()
        server.awaits(f"^Made the certificate firkin-server.pem. .* {self.fingerprint}$")
        for name in ("firkin-server.pem", "ships.save"):
            self.assertEqual((self.folder / name).stat().st_mode & 0o777, 0o600)
        self.assertIn(self.fingerprint,
                      self.openssl("x509 -in firkin-server.pem -noout -fingerprint -sha256"))
        client = "s_client -brief -CAfile firkin-server.pem -verify_return_error -connect 127.0.0.1"
        for cipher in ("CHACHA20-POLY1305", "AES128-GCM-SHA256"):
            said = self.openssl(f"{client}:{self.udp_port} -dtls1_2 -cipher ECDHE-ECDSA-{cipher}")
            self.assertRegex(said, f"(?s)ESTABLISHED.*DTLSv1.2.*{cipher}.*Verification: OK")
        self.assertIn("Verification: OK", self.openssl(f"{client}:{self.tcp_port}"))
        for old in (f"{self.udp_port} -dtls1", f"{self.tcp_port} -tls1_1"):
            self.assertIn("alert", self.openssl(f"{client}:{old} -cipher ALL@SECLEVEL=0", False))

    def test_servers_that_start_together_share_one_certificate(self):
        servers = [self.start("ships_server", "--port", 0, "--save", i) for i in range(6)]
        self.assertEqual(len({one.awaits(r"--fingerprint (\S{95})")[1] for one in servers}), 1)
        self.assertEqual(len(list(self.folder.glob("firkin-server*"))), 1)

    def test_chain_from_an_authority_is_checked_with_the_name(self):
        self.authority("root")
        self.authority("other")
        self.authority("middle", "root")
        self.certify("leaf", "middle", key="-newkey rsa:2048")
        chain = b"".join((self.folder / name).read_bytes() for name in ("leaf.pem", "middle.pem"))
        (self.folder / "chain.pem").write_bytes(b"\xEF\xBB\xBF" + chain.replace(b"\n", b"\r\n"))
        self.serve("--certificate", "chain.pem", "--key", "leaf.key")
        self.assert_bots_join("--authorities", "root.pem")
        self.assert_bots_join()
        self.assert_bots_refuse("none of the authorities", "--authorities", "other.pem")
        self.assert_bots_refuse("another name", "--authorities", "root.pem",
                                "--address", "127.0.0.1")
        self.assert_bots_refuse("wrong fingerprint", "--authorities", "root.pem",
                                "--fingerprint", "0" * 64)
        middle = self.openssl("x509 -in middle.pem -noout -fingerprint -sha256").split("=")[1]
        self.assert_bots_refuse("wrong fingerprint", "--fingerprint", middle)

    def test_certificate_may_be_for_an_address(self):
        self.authority("root")
        self.certify("leaf", "root", extension="subjectAltName=IP:::2,IP:127.0.0.1")
        self.serve("--certificate", "leaf.pem", "--key", "leaf.key")
        self.assert_bots_join("--authorities", "root.pem", "--address", "127.0.0.1")
        self.assert_bots_refuse("another name", "--authorities", "root.pem")

    def test_expired_certificate_passes_only_a_pin(self):
        self.authority("root")
        self.certify("leaf", "root", days=-1)
        self.serve("--certificate", "leaf.pem", "--key", "leaf.key")
        self.assert_bots_refuse("it has expired", "--authorities", "root.pem")
        self.assert_bots_join()

    def test_file_that_is_of_no_use_is_named_and_left_alone(self):
        self.certify("good")
        self.certify("other")
        self.certify("edwards", key="-newkey ed25519")
        self.openssl("x509 -in good.pem -outform der -out binary.pem")
        self.openssl("pkey -in good.key -aes128 -passout pass:1234 -out locked.key")
        text = (self.folder / "good.pem").read_text()
        (self.folder / "wide.pem").write_text(text, encoding="utf-16")
        (self.folder / "cut.pem").write_text(text[:200])
        (self.folder / "empty.pem").touch()
        for certificate, key, words in (
                ("binary.pem", "good.key", "binary.pem: it is binary or UTF-16"),
                ("wide.pem", "good.key", "wide.pem: it is binary or UTF-16"),
                ("cut.pem", "good.key", "cut.pem: its certificate cannot be read"),
                ("edwards.pem", "edwards.key", "edwards.pem: .* RSA or ECDSA"),
                ("empty.pem", None, "empty.pem: it has no certificate"),
                ("good.pem", None, "good.pem: it has no private key"),
                ("good.pem", "locked.key", "locked.key: its key needs a password"),
                ("good.pem", "other.key", "the key in other.key is not that of"),
                ("nowhere/new.pem", None, "nowhere/new.pem: cannot create the file")):
            self.start("ships_server", "--port", 0, "--certificate", certificate,
                       *(["--key", key] if key else [])).ends(1, words)
        self.assertEqual((self.folder / "good.pem").read_text(), text)


class Web(Case):
    def connect(self, is_tls):
        context = ssl.create_default_context(cafile=self.folder / "firkin-server.pem")
        context.check_hostname = False
        options = {"context": context} if is_tls else {}
        kind = http.client.HTTPSConnection if is_tls else http.client.HTTPConnection
        connection = kind("127.0.0.1", self.tcp_port, timeout=PATIENCE, **options)
        self.addCleanup(connection.close)
        return connection

    def upgrade(self, connection, **headers):
        connection.request("GET", "/", headers={
            "Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": 13,
            "Sec-WebSocket-Key": base64.b64encode(b"sixteen bytes...").decode(), **headers})
        return connection.getresponse()

    def test_only_its_own_origin_and_those_listed_may_connect(self):
        self.serve("--origin", "https://games.example")
        own, stranger = f"127.0.0.1:{self.tcp_port}", f"stranger.example:{self.tcp_port}"
        for is_tls, host, origin, status in (
                (True, own, f"https://{own}", 101),
                (False, own, f"http://{own}", 101),
                (True, "game.example", "https://game.example", 101),
                (True, own, "https://games.example", 101),
                (True, own, f"http://{own}", 403),
                (True, own, "https://127.0.0.1:1", 403),
                (True, own, "http://games.example", 403),
                (True, own, "https://games.example.org", 403),
                (True, own, "https://games.exampl", 403),
                (True, own, "null", 403),
                (True, own, "https://" + "a" * 400, 403),
                (False, stranger, f"http://{stranger}", 403)):
            with self.subTest(is_tls=is_tls, origin=origin):
                answer = self.upgrade(self.connect(is_tls), Host=host, Origin=origin)
                self.assertEqual(answer.status, status)

    def test_page_is_served_and_nothing_else(self):
        (self.folder / "site").mkdir()
        (self.folder / "site/index.html").write_text("<p>Hello")
        (self.folder / "site/game.wasm").write_bytes(b"\0asm" * 500000)
        (self.folder / "notes.txt").write_text("private")
        self.serve("--page", "site", "--address", "127.0.0.1")
        shutil.copy(self.folder / "firkin-server.pem", self.folder / "site")
        for path, body in (("/", b"<p>Hello"), ("/game.wasm", b"\0asm" * 500000),
                           ("/firkin-server.pem", None), ("/../notes.txt", None),
                           ("/%2e%2e/notes.txt", None), ("/missing.html", None)):
            connection = self.connect(True)
            connection.request("GET", path)
            answer = connection.getresponse()
            self.assertEqual(answer.read() if answer.status == 200 else None, body, path)
        with self.assertRaises((OSError, http.client.HTTPException)):
            self.upgrade(self.connect(False))

    def test_nonsense_ends_only_its_own_connection(self):
        self.serve()
        mask = b"\0\0\0\0"
        for frame in (b"\x81\x82" + mask + b"hi", b"\x82\x80" + mask, b"\x82\x83" + mask + b"abc",
                      b"\x82\xFE\x10\x00" + mask + b"x" * 4096):
            connection = self.connect(False)
            self.assertEqual(self.upgrade(connection).status, 101)
            connection.sock.sendall(frame)
            connection.sock.settimeout(5)  # Less than a silent one is given.
            try:
                while connection.sock.recv(100):
                    pass
            except ConnectionResetError:
                pass
        self.bot("Ann", "--websocket").awaits("^joined")

    def test_host_that_holds_every_handshake_does_not_keep_another_out(self):
        self.serve()
        for _ in range(80):
            idle = socket.create_connection(("127.0.0.1", self.tcp_port),
                                            source_address=("127.0.0.2", 0))
            self.addCleanup(idle.close)
        idle.settimeout(5)  # Less than a silent one is given.
        self.assertEqual(idle.recv(1), b"")
        self.assertEqual(self.upgrade(self.connect(True)).status, 101)


class Program(Case):
    def test_mistakes_in_options_are_named(self):
        self.serve()
        for program, arguments, words in (
                ("server", ["--colour"], "^usage: "),
                ("server", ["--port"], "--port needs a value"),
                ("server", ["--port", self.udp_port], f"cannot listen on .* port {self.udp_port}"),
                ("server", ["--port", 0, "--save", "nowhere/game"], "cannot save to nowhere/game"),
                ("bot", ["--port", "80x"], 'from 1 to 65535, not "80x"'),
                ("bot", ["--say", "0" * 128], "at most 127 bytes"),
                ("bot", [], "needs the server's fingerprint")):
            self.start(f"ships_{program}", *arguments).ends(1, words)

    def test_damaged_save_stops_the_server_and_is_kept(self):
        self.serve().stop()
        save = self.folder / "ships.save"
        damaged = save.read_bytes()[:-100]
        save.write_bytes(damaged)
        self.start("ships_server", "--port", 0).ends(1, "cannot load ships.save")
        self.assertEqual(save.read_bytes(), damaged)

    def test_one_socket_serves_every_address_of_both_kinds(self):
        if "IN_NAMESPACE" not in os.environ:
            alone = ["unshare", "--map-root-user", "--net",
                     "sh", "-c", 'ip link set lo up && "$@"', ""]
            if not shutil.which("unshare") or subprocess.run([*alone, "true"]).returncode:
                self.skipTest("this system makes no network namespace")
            subprocess.run([*alone, sys.executable, "-B", __file__, self.id().split(".", 1)[1]],
                           env={**os.environ, "IN_NAMESPACE": "yes"}, check=True)
            return
        for everywhere, addresses in (("::", ["::1", "127.0.0.1", "127.0.0.2"]),
                                      ("0.0.0.0", ["127.0.0.2"])):
            server = self.serve("--address", everywhere)
            for address in addresses:
                for over in BOTH:
                    self.bot(f"{self.count}", "--address", address, *over).awaits("^joined")
            server.stop()


if __name__ == "__main__":
    unittest.main()
