"""Real servers on loopback, for tests and benchmarks. Each lives in a folder of its own."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import httpx
import psycopg

HOST = "127.0.0.1"

_TOOLS = Path(__file__).parents[1] / ".tools"
_INSTALLED = _TOOLS / "postgres" / "bin"
_INSTALLER = Path(__file__).parents[1] / "scripts" / "install-postgres.sh"
_START_SECONDS = 120


class UnavailableError(Exception):
    """The server is not installed here."""


class Server:
    """Runs within a `with` block. It keeps its port and its files through a stop and a start."""

    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="fadewell-server-"))
        self.port = _free_port()
        self._process = None
        self._launch_options = {"cwd": self.folder}
        try:
            self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                self._command(), stdout=output, stderr=output, **self._launch_options
            )
        deadline = time.monotonic() + _START_SECONDS
        while not self._answers():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()}")
            time.sleep(0.05)

    def stop(self):
        if self._process:
            self._process.send_signal(self.stop_signal)
            self._process.wait()


class Postgres(Server):
    stop_signal = signal.SIGQUIT  # As a crash: no checkpoint, and recovery at the next start.

    def __init__(self, *, fsync=False):
        """Only a measurement needs `fsync`: a crash of the server alone loses nothing without."""
        self._fsync = fsync
        self.password = secrets.token_hex(12)
        self._programs = _find("postgres", _INSTALLED, "scripts/install-postgres.sh").parent

    def url(self, database="postgres", user="postgres", password=None):
        return f"postgresql://{user}:{password or self.password}@{HOST}:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty database."""
        name = f"store_{secrets.token_hex(4)}"
        run_sql(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

    def __enter__(self):
        super().__enter__()
        if not run_sql(self.url(), "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
            self.__exit__()
            raise UnavailableError("PostgreSQL lacks pgvector. Run scripts/install-postgres.sh.")
        return self

    def _prepare(self):
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:
            self._give_up_root()
        options = "--username=postgres --pwfile=password --auth=scram-sha-256 --no-sync"
        subprocess.run(
            [self._programs / "initdb", *options.split(), "--encoding=UTF8", "--locale=C", "data"],
            check=True,
            stdout=subprocess.DEVNULL,
            **self._launch_options,
        )

    def _give_up_root(self):
        """PostgreSQL refuses to run as root, and root's own folders may be closed to others."""
        nobody = pwd.getpwnam("nobody")
        for path in (self.folder, self.folder / "password"):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
        self._launch_options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        if not all(folder.stat().st_mode & 0o001 for folder in self._programs.parents):
            # A copy would not run: the programs hold the path that they were installed at.
            subprocess.run(["sh", _INSTALLER, self.folder / "programs"], check=True)
            if not (self.folder / "programs").exists():
                raise UnavailableError(
                    f"Only root can reach {self._programs}. Run as another user."
                )
            self._programs = self.folder / "programs" / "bin"

    def _command(self):
        address = ["-h", HOST, "-p", str(self.port), "-k", ""]  # And no Unix socket.
        return [self._programs / "postgres", "-D", "data", *address, f"--fsync={self._fsync}"]

    def _answers(self):
        return _answers_sql(self.url())


class PgBouncer(Server):
    """In transaction mode, with so few sessions that its clients have to share them."""

    def __init__(self, postgres):
        self._postgres = postgres
        self._root = _TOOLS / "pgbouncer"
        self._program = _find("pgbouncer", self._root / "usr/sbin", "scripts/install-pgbouncer.sh")

    def in_front_of(self, url):
        return url.replace(f":{self._postgres.port}/", f":{self.port}/")

    def _prepare(self):
        (self.folder / "users").write_text(f'"postgres" "{self._postgres.password}"')
        (self.folder / "settings.ini").write_text(
            f"[databases]\n* = host={HOST} port={self._postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = {HOST}\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 2\n"
        )
        libraries = os.pathsep.join(map(str, self._root.glob("usr/lib/*-linux-*")))
        self._launch_options["env"] = os.environ | {"LD_LIBRARY_PATH": libraries}

    def _command(self):
        return [self._program, *(["--user=nobody"] if os.geteuid() == 0 else []), "settings.ini"]

    def _answers(self):
        return _answers_sql(self.in_front_of(self._postgres.url()))


class ChromaServer(Server):
    def __init__(self):
        self._program = _find("chroma", sysconfig.get_path("scripts"), "pip install chromadb")

    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    def _prepare(self):
        self._launch_options["env"] = os.environ | {"ANONYMIZED_TELEMETRY": "False"}

    def _command(self):
        return [self._program, "run", "--path", "data", "--host", HOST, "--port", str(self.port)]

    def _answers(self):
        try:
            return httpx.get(f"{self.url}/api/v2/heartbeat", trust_env=False).is_success
        except httpx.TransportError:
            return False


class BoltServer(Server):
    """ArcadeDB, which speaks Neo4j's protocol and Cypher. Neither Debian nor conda has Neo4j."""

    _PROGRAM = """if True:
        import sys, time, arcadedb_embedded
        from arcadedb_embedded.jvm import start_jvm
        host, port, http_port, password = sys.argv[1:]
        start_jvm("1g", jvm_args="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        config = {"host": host, "http_port": int(http_port), "bolt_host": host, "bolt_port": port}
        config["server_plugins"] = "Bolt:com.arcadedb.bolt.BoltProtocolPlugin"
        server = arcadedb_embedded.create_server("data", password, config)
        server.start()
        server.create_database("memory")
        time.sleep(1e6)
    """
    stop_signal = signal.SIGKILL

    def __init__(self):
        if not find_spec("arcadedb_embedded"):
            raise UnavailableError("No Bolt server. Run pip install arcadedb-embedded.")
        self._password = secrets.token_hex(12)

    @property
    def settings(self):
        """For the `[graph]` section."""
        login = {"user": "root", "password": self._password, "database": "memory"}
        return {"url": f"bolt://{HOST}:{self.port}", **login}

    def _prepare(self):
        pass

    def _command(self):
        ports = map(str, (self.port, _free_port()))
        return [sys.executable, "-c", self._PROGRAM, HOST, *ports, self._password]

    def _answers(self):
        from neo4j.exceptions import DriverError, Neo4jError

        try:
            return bool(run_cypher(self.settings, "RETURN 1"))
        except (DriverError, Neo4jError):
            return False


def run_cypher(settings, cypher, **values):
    from neo4j import GraphDatabase

    login = (settings["user"], settings["password"])
    with (
        GraphDatabase.driver(settings["url"], auth=login) as driver,
        driver.session(database=settings["database"]) as session,
    ):
        return [tuple(record) for record in session.run(cypher, values)]


def run_sql(url, sql):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []


def _answers_sql(url):
    try:
        return bool(run_sql(url, "SELECT 1"))
    except psycopg.OperationalError:
        return False


def _find(program, folder, remedy):
    if found := shutil.which(program, path=folder) or shutil.which(program):
        return Path(found).resolve()
    raise UnavailableError(f"`{program}` is not installed. Run {remedy}.")


def _free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]
