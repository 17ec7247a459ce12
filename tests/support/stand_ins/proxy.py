"""A proxy on loopback that, like Clash's mixed port, speaks HTTP and SOCKS5 and resolves names itself.

It serves only names that end in `.test`, and takes each to the same port on loopback.
"""

import base64
import select
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, login=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.login = login  # "user:password"
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.asked = []  # (protocol, host)
        self.hangs_up = False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        with suppress(OSError):
            first = self.rfile.read(1)
            if first and not self.server.hangs_up:
                self._socks() if first == b"\5" else self._http(first)

    def _counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def _socks(self):
        self._counted()
        self.wfile.write(b"\5\2" if self.server.login else b"\5\0")
        if self.server.login:
            self.rfile.read(1)
            is_right = b":".join([self._counted(), self._counted()]).decode() == self.server.login
            self.wfile.write(b"\1\0" if is_right else b"\1\1")
            if not is_right:
                return
        if self.rfile.read(4)[3] == 3:  # A name. An address would mean that the client asked its own DNS.
            host, port = self._counted().decode(), int.from_bytes(self.rfile.read(2))
            self._relay("socks", host, port, greeting=b"\5\0\0\1" + bytes(6))

    def _http(self, first):
        method, target, version = (first + self.rfile.readline()).decode().split()
        headers = b"".join(iter(lambda: self.rfile.readline().replace(b"\r\n", b"\n").lstrip(b"\n"), b""))
        if self.server.login and base64.b64encode(self.server.login.encode()) not in headers:
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n")
        elif method == "CONNECT":
            url = urlsplit(f"//{target}")
            self._relay("http", url.hostname, url.port, greeting=b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            url = urlsplit(target)
            kept = [line for line in headers.splitlines() if not line.lower().startswith(b"connection:")]
            start = f"{method} {target.removeprefix(f'http://{url.netloc}')} {version}".encode()
            request = b"\r\n".join([start, *kept, b"connection: close", b"", b""])
            self._relay("http", url.hostname, url.port, request=request)

    def _relay(self, protocol, host, port, greeting=b"", request=b""):
        self.server.asked.append((protocol, host))
        if not host.endswith(".test"):
            return
        with socket.create_connection(("127.0.0.1", port)) as far:
            self.wfile.write(greeting)
            far.sendall(request)
            other = {far: self.connection, self.connection: far}
            while True:
                for end in select.select(list(other), [], [])[0]:
                    if not (chunk := end.recv(65536)):
                        return
                    other[end].sendall(chunk)
