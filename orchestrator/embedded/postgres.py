"""The embedded Postgres: which program, as which user, on what data, with what settings."""

import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from orchestrator.embedded import programs
from orchestrator.embedded.children import as_user, bare_environment, through_descriptors, version_output
from orchestrator.embedded.layout import Recipe, Slot, make_private_folder, run_folder
from orchestrator.errors import ServiceError
from orchestrator.paths import cache_dir, home_dir

OLDEST_MAJOR = 15
INSTALLED_MAJOR = 17
DISK_IS_FULL = "The disk under Postgres is full"
_PORT = 5432  # only names the socket
_LEAST_ROOM_BYTES = 20 * 2**20  # Postgres stops if it cannot add a 16 MiB segment to its write-ahead log
_SYSTEM_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql@*/bin",
    "usr/local/opt/postgresql@*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)
_CACHE_OTHERS_CAN_REACH = Path("/var/cache/infersweep-postgres")

# Written to postgresql.conf, so that ALTER SYSTEM can override them.
_TUNING = """
max_connections = 200
shared_buffers = 256MB
work_mem = 64MB                 # a median over 270,000 rows sorts in memory
maintenance_work_mem = 128MB
max_wal_size = 2GB              # a large enqueue forces no checkpoint
checkpoint_timeout = 15min
random_page_cost = 1.1
jit = off                       # compiling takes longer than our queries
autovacuum_naptime = 15s        # tables grow from nothing to millions of rows in minutes
dynamic_shared_memory_type = mmap  # a container's /dev/shm is tiny, and logind empties it at logout
timezone = 'UTC'
log_timezone = 'UTC'
"""


def data_folder() -> Path:
    return home_dir().resolve() / "postgres" / "data"


def socket_path(slot: Slot) -> Path:
    return slot.socket_folder() / "pg" / f".s.PGSQL.{_PORT}"


def url(slot: Slot) -> str:
    return f"postgresql://infersweep@/infersweep?host={socket_path(slot).parent}&port={_PORT}"


def running_recipe() -> Recipe | None:
    return Slot(run_folder() / "postgres").read_recipe()


def is_embedded(database_url: str) -> bool:
    recipe = running_recipe()
    return recipe is not None and recipe.url == database_url


def full_disk() -> str | None:
    """What to tell the user, if the embedded Postgres is the one in use and its disk has too little room."""
    named_url = os.environ.get("INFERSWEEP_DATABASE_URL")
    if named_url and not is_embedded(named_url):
        return None
    folder = data_folder().parent
    try:
        disk = os.statvfs(folder)
    except OSError:
        return None
    out_of_inodes = disk.f_files > 0 and disk.f_favail == 0
    if disk.f_bavail * disk.f_frsize >= _LEAST_ROOM_BYTES and not out_of_inodes:
        return None
    return f"{DISK_IS_FULL}. Make room on the disk that holds {folder}. What was stored is kept."


def prepare(slot: Slot) -> Recipe:
    data, user, socket = data_folder(), _server_user(), socket_path(slot)
    make_private_folder(data.parent)
    binaries = _system_binaries(user) or _install(user)
    if _data_major() is None:
        _initialise(binaries, data, user)
    return Recipe(
        protocol="postgres",
        command=[str(binaries / "postgres"), "-D", str(data), "-k", str(socket.parent), "-p", str(_PORT), "-h", ""],
        address=str(socket),
        url=url(slot),
        stop_signal=signal.SIGINT,  # the fast shutdown, which waits for no client
        user=user,
        socket_folder=str(socket.parent.parent),
        data_folder=str(data),
        stale_files=[str(data / "postmaster.pid"), f"{socket}.lock"],
    )


def program_description() -> str:
    user = _server_user()
    if binaries := _system_binaries(user):
        return f"version {_major(binaries, user)} at {binaries}"
    return f"version {_data_major() or INSTALLED_MAJOR} from conda-forge, in {_cache_for(user) / 'programs'}"


def _server_user() -> list[int] | None:
    """The uid and gid to run as, since Postgres refuses root."""
    if os.geteuid() != 0:
        return None
    if not Path("/proc/self/fd").is_dir():
        raise ServiceError("On this system the embedded Postgres cannot be started by root. Run as an ordinary user.")
    if data_folder().exists() and (status := data_folder().stat()).st_uid != 0:
        return [status.st_uid, status.st_gid]
    for name in ("postgres", "nobody"):
        try:
            account = pwd.getpwnam(name)
        except KeyError:
            continue
        return [account.pw_uid, account.pw_gid]
    raise ServiceError("Postgres refuses to run as root, and there is no user 'postgres' or 'nobody'. Add one.")


def _data_major() -> int | None:
    data = data_folder()
    if not data.exists():
        return None
    try:
        return int((data / "PG_VERSION").read_text())
    except (FileNotFoundError, ValueError) as error:
        raise ServiceError(
            f"{data} has no readable PG_VERSION, so it is incomplete. Restore it, or move it away to start afresh."
        ) from error


def _major(binaries: Path, user: list[int] | None) -> int:
    """The major version, or 0 where this user cannot run a server from this folder."""
    found = re.search(r"\(PostgreSQL\) (\d+)", version_output(binaries / "postgres", user))
    return int(found[1]) if found and (binaries / "initdb").exists() else 0


def _system_binaries(user: list[int] | None) -> Path | None:
    if not programs.system_programs_allowed():
        return None
    folders = {folder for pattern in _SYSTEM_FOLDERS for folder in Path("/").glob(pattern)}
    if on_path := shutil.which("postgres"):
        folders.add(Path(on_path).resolve().parent)
    by_major = {_major(folder, user): folder for folder in sorted(folders)}
    wanted_major = _data_major() or max([OLDEST_MAJOR, *by_major])
    return by_major.get(wanted_major)


def _cache_for(user: list[int] | None) -> Path:
    """Unlike its data, Postgres finds its own programs and libraries by their real paths."""
    cache = cache_dir().resolve()
    closed = any(not folder.stat().st_mode & 0o001 for folder in (cache, *cache.parents) if folder.exists())
    return _CACHE_OTHERS_CAN_REACH if user and closed else cache


def _install(user: list[int] | None) -> Path:
    major = _data_major() or INSTALLED_MAJOR
    try:
        binaries = programs.install(f"postgresql-{major}", [f"postgresql {major}.*"], _cache_for(user)) / "bin"
    except ServiceError as error:
        if _data_major() is None:
            raise
        raise ServiceError(
            f"The data in {data_folder()} needs PostgreSQL {major}, which made it and is not on this system. "
            f"The data is untouched. {error}"
        ) from error
    if _major(binaries, user) != major:
        raise ServiceError(f"Cannot run {binaries / 'postgres'}. Delete {binaries.parent} to have it installed again.")
    return binaries


def _initialise(binaries: Path, data: Path, user: list[int] | None) -> None:
    """Build the data folder aside, so that one which exists is complete."""
    for abandoned in data.parent.glob("partial-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    partial = Path(tempfile.mkdtemp(prefix="partial-", dir=data.parent))
    if user:
        os.chown(partial, *user)
    # Trust is safe: there is no TCP listener, and only we can enter the socket's folder.
    options = ["--username=infersweep", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C"]
    _run_tool([str(binaries / "initdb"), *options, "--no-sync"], partial, user)
    with (partial / "postgresql.conf").open("a") as settings:
        settings.write(_TUNING)
    single_user = [str(binaries / "postgres"), "--single", "-F", "-c", "exit_on_error=on"]
    _run_tool(single_user, partial, user, database="postgres", statement="CREATE DATABASE infersweep\n")
    _run_tool([str(binaries / "initdb"), "--sync-only"], partial, user)
    partial.rename(data)


def _run_tool(
    command: list[str], data: Path, user: list[int] | None, *, database: str | None = None, statement: str = ""
) -> None:
    command = [*command, "-D", str(data)]
    if database:
        command.append(database)
    folders = [str(data)] if user else []
    with through_descriptors(command, folders) as (command, descriptors):
        done = subprocess.run(
            command,
            env=bare_environment(),
            cwd="/",
            input=statement.encode(),
            capture_output=True,
            pass_fds=descriptors,
            check=False,
            **as_user(user),
        )
    if done.returncode:
        reason = " ".join(done.stderr.decode(errors="replace").split())
        raise ServiceError(f"Cannot create a database in {data.parent}: {reason}")
