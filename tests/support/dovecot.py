"""A real Dovecot on loopback, with one account whose folders are Maildirs."""

import grp
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from tests.support.certificates import tls_for

PROGRAM = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
USER, PASSWORD = "ann", 'plum "tart" 7741'

_COMMON = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl = required
auth_failure_delay = 0
first_valid_uid = 1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""
_UNTIL_2_3 = """
ssl_cert = <{root}/cert.pem
ssl_key = <{root}/key.pem
mail_location = maildir:{root}/mail
passdb {{
  driver = passwd-file
  args = {root}/users
}}
userdb {{
  driver = passwd-file
  args = {root}/users
}}
"""
_SINCE_2_4 = """dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
ssl_server_cert_file = {root}/cert.pem
ssl_server_key_file = {root}/key.pem
mail_driver = maildir
mail_path = {root}/mail
passdb passwd-file {{
  passwd_file_path = {root}/users
}}
userdb passwd-file {{
  passwd_file_path = {root}/users
}}
"""


class Dovecot:
    def __init__(self, root):
        self.root, self.certificate = root, root / "cert.pem"
        self.account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
            self.port, self.starttls_port = one.getsockname()[1], two.getsockname()[1]
        self._numbers = count(1)

    def new_folder(self):
        name = f"Letters{next(self._numbers)}"
        for part in ("", "cur", "new", "tmp"):
            self._own(self._maildir(name) / part)
        return name

    def deliver(self, folder, message):
        (self._maildir(folder) / "new" / f"{next(self._numbers):06}.test").write_bytes(bytes(message))

    def files(self, folder):
        """File names hold the flags, and a message that a client has taken note of leaves new/."""
        return sorted(self._maildir(folder).glob("[cn][ue][rw]/*"))

    def renumber(self, folder):
        """Gives the folder a new UIDVALIDITY, and its messages new UIDs in another order."""
        uids = self._maildir(folder) / "dovecot-uidlist"
        before = int(uids.read_text().split()[1][1:])
        names = [path.name for path in reversed(self.files(folder))]
        lines = [f"{uid} :{name}\n" for uid, name in enumerate(names, 1)]
        uids.write_text(f"3 V{before + 1} N{len(names) + 1}\n" + "".join(lines))
        for index in self._maildir(folder).glob("dovecot.index*"):
            index.unlink()

    def _maildir(self, folder):
        return self.root / "mail" / f".{folder}"

    def _own(self, folder):
        folder.mkdir()
        os.chown(folder, self.account.pw_uid, self.account.pw_gid)

    def configure(self):
        root, account = self.root, self.account
        root.chmod(0o755)
        self._own(root / "mail")
        tls_for("127.0.0.1", root)  # The configuration names its key.pem and cert.pem.
        (root / "users").write_text(
            f"{USER}:{{PLAIN}}{PASSWORD}:{account.pw_uid}:{account.pw_gid}::{root}/mail\n"
        )
        is_old = subprocess.check_output([PROGRAM, "--version"], text=True).startswith("2.3")
        text = ((_UNTIL_2_3 if is_old else _SINCE_2_4) + _COMMON).format(
            user=account.pw_name, group=grp.getgrgid(account.pw_gid).gr_name, **vars(self)
        )
        (root / "dovecot.conf").write_text(text)
        return root / "dovecot.conf"


@contextmanager
def running():
    # Not under pytest's folder, which is closed to other users and too long a path for a socket.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        server = Dovecot(Path(folder))
        process = subprocess.Popen([PROGRAM, "-F", "-c", server.configure()])
        try:
            while not (server.root / "run" / "master.pid").exists():
                assert process.poll() is None, "Dovecot did not start"
                time.sleep(0.05)
            yield server
        finally:
            process.terminate()
            process.wait()
