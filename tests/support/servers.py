"""Real PostgreSQL and Chroma servers, on loopback and in a scratch folder.

`python -m tests.support.servers pytest tests/pipeline/hosted` starts them, runs the command and removes them.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psutil

POSTGRES, CHROMA = "TEST_POSTGRES_URL", "TEST_CHROMA_URL"


def are_running():
    return POSTGRES in os.environ


@contextmanager
def started(*, durable=False):
    """Sets the two variables, and yields each server's process."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="daybrief-servers-")))
        folder.chmod(0o711)
        processes = {
            "postgres": _postgres(stack, folder / "postgres", durable),
            "chroma": _chroma(stack, folder),
        }
        yield {name: psutil.Process(process.pid) for name, process in processes.items()}


@contextmanager
def fresh(options=""):
    """The settings for an empty database on each server."""
    name = f"test_{secrets.token_hex(6)}"
    databases = f"{os.environ[CHROMA]}/api/v2/tenants/default_tenant/databases"
    execute(f"CREATE DATABASE {name} {options}")
    _http().post(databases, json={"name": name}).raise_for_status()
    try:
        yield {
            "database_url": f"{os.environ[POSTGRES].rpartition('/')[0]}/{name}",
            "chroma_url": f"{os.environ[CHROMA]}?database={name}",
        }
    finally:
        execute(f"DROP DATABASE {name} WITH (FORCE)")
        _http().delete(f"{databases}/{name}")


def execute(statement, url=None):
    import psycopg

    with psycopg.connect(url or os.environ[POSTGRES], autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _postgres(stack, folder, durable):
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        sys.exit("PostgreSQL is not installed. On Debian: apt-get install postgresql")
    programs, port, password = Path(found[-1]).parent, free_port(), secrets.token_hex(12)
    folder.mkdir(mode=0o700)
    (folder / "password").write_text(password)
    how = {"cwd": folder}
    if os.geteuid() == 0:  # It refuses to run as root.
        how |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        for path in (folder, folder / "password"):
            shutil.chown(path, "postgres")
    initdb = "-D data -U daybrief --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync"
    subprocess.run([programs / "initdb", *initdb.split()], check=True, stdout=subprocess.DEVNULL, **how)
    options = f"-D data -h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync={durable}"
    os.environ[POSTGRES] = f"postgresql://daybrief:{password}@127.0.0.1:{port}/postgres"
    stack.callback(os.environ.pop, POSTGRES)
    command = [programs / "postgres", *options.split()]
    return _serve(stack, command, folder.parent / "postgres.log", lambda: execute("SELECT 1"), **how)


def _chroma(stack, folder):
    port = free_port()
    os.environ[CHROMA] = url = f"http://127.0.0.1:{port}"
    stack.callback(os.environ.pop, CHROMA)
    command = [Path(sys.executable).with_name("chroma"), "run", "--host", "127.0.0.1", "--port", str(port)]
    command += ["--path", folder / "chroma"]
    return _serve(stack, command, folder / "chroma.log", lambda: _http().get(f"{url}/api/v2/heartbeat"))


def _serve(stack, command, log, probe, **how):
    output = stack.enter_context(log.open("w"))
    process = stack.enter_context(subprocess.Popen(command, stdout=output, stderr=output, **how))
    stack.callback(process.send_signal, signal.SIGINT if "cwd" in how else signal.SIGKILL)
    give_up = time.monotonic() + 120
    while True:
        try:
            probe()
            return process
        except Exception as error:
            if process.poll() is not None or time.monotonic() > give_up:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}") from error
            time.sleep(0.2)


def _http():
    return httpx.Client(trust_env=False, verify=False, timeout=60, headers={"connection": "close"})


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with started():
        sys.exit(subprocess.call(sys.argv[1:]))
