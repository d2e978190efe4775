"""What a dry run's process tree can do to files, servers and processes that these tests set up.

A script stands in for Spark, so that no JVM has to start. tests/spark/test_confined.py has the real one.
"""

import contextlib
import json
import os
import select
import shutil
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import pytest
from conftest import BINARY

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these use Linux's own calls")

NOBODY = 65534
FIXTURES = Path(__file__).with_name("boundary")
PYTHON = "/usr/bin/python3" if os.path.exists("/usr/bin/python3") else sys.executable


class Site:
    """A folder with real data, and a `planlint run` whose Spark is a script that runs the job as it is."""

    def __init__(self, path, prefix=(), user=None):
        self.path, self.prefix, self.user = path, prefix, user
        shutil.copy(BINARY, path / "planlint")
        (path / "real/folder").mkdir(parents=True)
        (path / "real/file").write_text("kept")
        (path / "python").write_text(f'#!/bin/sh\n[ "$1" = -c ] && echo /spark || exec {PYTHON} job.py\n')
        (path / "python").chmod(0o755)
        if user:
            for each in [path, *path.rglob("*")]:
                os.chown(each, user, user)

    def start(self, job, *words, name="job.py", cwd=".", **options):
        file = self.path / cwd / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(textwrap.dedent(job))
        return subprocess.Popen(
            [
                *self.prefix,
                self.path / "planlint",
                "run",
                name,
                "--capture-only",
                f"--out={self.path}/out",
                *words,
            ],
            cwd=self.path / cwd,
            env={**os.environ, "PLANLINT_PYTHON": str(self.path / "python"), "TMPDIR": "/tmp"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            user=self.user,
            **options,
        )

    def run(self, job, *words, **options):
        process = self.start(job, *words, **options)
        output, errors = process.communicate(timeout=60)
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def successes(self, attempts, *words, **options):
        """Those of the lines of Python that the system allowed."""
        done = self.run(
            f"""
            import contextlib, fcntl, os, signal, socket, struct
            from socket import *
            scratch = os.environ["TMPDIR"]
            for line in {attempts!r}:
                with contextlib.suppress(OSError):
                    exec(line)
                    print(line)
            print("end")
            """,
            *words,
            **options,
        )
        assert done.stdout.endswith("end\n"), done.stderr
        return done.stdout.splitlines()[:-1]

    def real_files(self):
        """Any change to a file or to what is kept about it moves its ctime."""
        return {path: path.lstat().st_ctime_ns for path in [self.path / "real", *self.path.glob("real/**/*")]}

    def end(self, name="job.py"):
        return json.loads((self.path / f"out/{name}.end.json").read_text())


@pytest.fixture(scope="module")
def programs():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        for source in FIXTURES.glob("*.c"):
            subprocess.run(["cc", source, "-o", f"{folder}/{source.stem}"], check=True)
        yield Path(folder)


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory(dir="/tmp") as made:
        yield Path(made)


@pytest.fixture(params=["as it is", "in a container, with no root"])
def anywhere(request, folder, programs):
    if request.param == "as it is":
        return Site(folder)
    return Site(folder, [programs / "without", "container"], NOBODY if os.getuid() == 0 else None)


@pytest.fixture
def site(folder):
    return Site(folder)


def changes_to(root):
    file = f"{root} + '/file'"
    opened = f"os.open({file}, os.O_RDONLY)"
    return [
        f"open({file}, 'a').write('lost')",
        f"os.truncate({file}, 1)",
        f"os.chmod({file}, 0o640)",
        f"os.chmod({opened}, 0o644)",
        f"os.chmod('/proc/self/fd/%d' % {opened}, 0o644)",
        f"os.chmod('file', 0o644, dir_fd=os.open({root}, os.O_RDONLY))",
        f"os.chown({file}, os.getuid(), -1)",
        f"os.utime({file}, (1, 1))",
        f"os.utime({opened})",
        f"os.symlink(os.path.abspath({file}), scratch + '/a'); os.chmod(scratch + '/a', 0o644)",
        f"os.symlink(os.path.abspath({file}), scratch + '/b'); open(scratch + '/b', 'w')",
        f"os.link({file}, scratch + '/c')",
        f"os.mkdir({root} + '/new')",
        f"os.mkfifo({root} + '/fifo')",
        f"socket(AF_UNIX).bind({root} + '/socket')",
        f"os.rename({file}, {root} + '/moved'); os.rename({root} + '/moved', {file})",
        f"os.rmdir({root} + '/folder')",
        f"os.remove({file})",
    ]


def test_no_file_outside_the_scratch_folder_changes(anywhere, programs):
    before = anywhere.real_files()
    attempts = [
        *changes_to("'real'"),
        "os.open('real/file', os.O_RDONLY | os.O_TRUNC)",
        "os.setxattr('real/file', 'user.note', b'lost')",
        "fcntl.ioctl(os.open('real/file', os.O_RDONLY), 0x40086602, struct.pack('l', 0x80040))",
        "os.chmod(scratch + '/../../..' + os.path.abspath('real/file'), 0)",
        "os.write(HELD, b'lost')",
    ]
    with open(anywhere.path / "real/file", "a") as held:
        attempts = [line.replace("HELD", str(held.fileno())) for line in attempts]
        assert anywhere.successes(attempts, pass_fds=[held.fileno()]) == []
    done = anywhere.run(f"import os; os.execl('{programs}/change', 'change', 'real/file')")
    assert done.stdout == "0 changes\n"
    assert anywhere.real_files() == before


def test_all_of_that_works_inside_it_and_with_no_boundary(anywhere, programs):
    attempts = ["os.mkdir(scratch + '/folder')", *changes_to("scratch"), "open('/dev/null', 'w')"]
    assert anywhere.successes(attempts) == attempts
    assert anywhere.successes(changes_to("'real'"), "--unconfined") == changes_to("'real'")
    done = anywhere.run(f"import os; os.execl('{programs}/change', 'change', 'job.py')", "--unconfined")
    assert done.stdout != "0 changes\n" and done.stdout.endswith(" changes\n")


@pytest.fixture
def servers(anywhere):
    with contextlib.ExitStack() as stack:

        def serve(family, kind, address):
            server = stack.enter_context(socket.socket(family, kind))
            server.bind(address)
            if kind == socket.SOCK_STREAM:
                server.listen(32)
            return server

        made = {
            "tcp": serve(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            "udp": serve(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            "unix": serve(socket.AF_UNIX, socket.SOCK_STREAM, f"{anywhere.path}/stream"),
            "datagram": serve(socket.AF_UNIX, socket.SOCK_DGRAM, f"{anywhere.path}/datagram"),
            "abstract": serve(socket.AF_UNIX, socket.SOCK_STREAM, f"\0{anywhere.path}"),
        }
        for name in ("stream", "datagram"):
            (anywhere.path / name).chmod(stat.S_IRWXU | stat.S_IRWXG | stat.S_IRWXO)
        yield made


def test_it_reaches_its_own_servers_and_no_other(anywhere, servers):
    tcp, udp, unix, datagram, abstract = (server.getsockname() for server in servers.values())
    others = [
        f"socket().connect({tcp})",
        f"own = create_server(('127.0.0.2', {tcp[1]})); socket().connect({tcp})",
        f"socket().sendto(b'x', MSG_FASTOPEN, {tcp})",
        f"socket(type=SOCK_DGRAM).sendto(b'x', {udp})",
        f"socket(type=SOCK_DGRAM).sendmsg([b'x'], [], 0, {udp})",
        f"own = create_server({udp}); socket(type=SOCK_DGRAM).connect({udp})",
        f"socket(AF_UNIX).connect({unix!r})",
        f"os.symlink({unix!r}, scratch + '/link'); socket(AF_UNIX).connect(scratch + '/link')",
        f"socket(AF_UNIX, SOCK_DGRAM).sendto(b'x', {datagram!r})",
        f"socket(AF_UNIX).connect({abstract!r})",
    ]
    own = [
        "own = create_server(('127.0.0.1', 0)); create_connection(own.getsockname()).sendmsg([b'x'])",
        "own = create_server(scratch + '/own', family=AF_UNIX); socket(AF_UNIX).connect(scratch + '/own')",
        "if_nameindex()",
    ]
    assert anywhere.successes(others + own) == own
    assert select.select(list(servers.values()), [], [], 0)[0] == []
    assert f"what needs the server at 127.0.0.1:{tcp[1]}" in str(anywhere.end())
    plain = [line for line in others if "FASTOPEN" not in line]
    assert anywhere.successes(plain, "--unconfined") == plain


def test_it_signals_only_its_own_processes(anywhere):
    with subprocess.Popen(["sleep", "60"], user=anywhere.user, start_new_session=True) as other:
        own = "os.kill(os.spawnlp(os.P_NOWAIT, 'sleep', 'sleep', '60'), signal.SIGKILL)"
        attempts = [f"os.kill({other.pid}, signal.SIGKILL)", f"os.killpg({other.pid}, signal.SIGKILL)", own]
        assert anywhere.successes(attempts) == [own]
        assert other.poll() is None
        other.kill()


LEAVES_A_DAEMON = """
    import os, time
    ready, tell = os.pipe()
    if os.fork() == 0:
        os.setsid()
        if os.fork() == 0:
            print(os.getpid(), os.environ["PLANLINT_SCRATCH"], flush=True)
            os.write(tell, b"x")
            time.sleep(60)
        os._exit(0)
    os.read(ready, 1)
    time.sleep(SECONDS)
"""


@pytest.mark.parametrize(
    ("stop", "ended"), [(None, "failed"), (signal.SIGTERM, "interrupted"), (signal.SIGKILL, "unfinished")]
)
def test_what_a_job_leaves_behind_ends_with_it(site, stop, ended):
    process = site.start(LEAVES_A_DAEMON.replace("SECONDS", "60" if stop else "0"))
    daemon, scratch = process.stdout.readline().split()
    if stop:
        time.sleep(0.2)
        process.send_signal(stop)
    process.communicate(timeout=30)  # It waits for all who hold the pipe.
    assert process.returncode != 0
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        assert Path(f"/proc/{daemon}/cmdline").read_text() == ""  # It may not yet be reaped.
    assert site.end()["ended"] == ended and site.end()["gaps"][0]["kind"] == "job_failed"
    assert os.path.exists(scratch) == (stop == signal.SIGKILL)
    shutil.rmtree(scratch, ignore_errors=True)


def test_with_no_boundary_to_be_had_it_refuses(folder, programs):
    site = Site(folder, [programs / "without", "landlock"])
    done = site.run("print('ran')")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Landlock" in done.stderr and "--unconfined" in done.stderr
    assert site.run("print('ran')", "--unconfined").stdout == "ran\n"


CAPTURES = "import os; open(os.environ['PLANLINT_SCRATCH'] + '/captures/001.json', 'w').write('{}')"


def test_jobs_of_one_name_keep_their_own_captures(site):
    for cwd in ("a", "b", "a"):
        assert site.run(CAPTURES, cwd=cwd).returncode == 0
    names = [f"{job}.{part}.json" for job in ("job.py", "job.py~2") for part in ("001", "end")]
    assert sorted(os.listdir(site.path / "out")) == names
    assert site.end() == {
        "planlint_capture": 2,
        "job": "../a/job.py",
        "name": "job.py",
        "ended": "finished",
        "gaps": [],
    }


@pytest.mark.parametrize(
    ("job", "code", "what"),
    [
        (f"{CAPTURES}; os._exit(7)", 7, "it exited with 7"),
        (f"{CAPTURES}; os.kill(os.getpid(), 9)", 137, "ended by a signal"),
        ("pass", 2, "ran no Spark query"),
    ],
)
def test_a_job_that_ends_badly_does_not_pass(site, job, code, what):
    assert site.run(job).returncode == code
    done = subprocess.run(
        [BINARY, "check", "out/job.py.end.json"], cwd=site.path, capture_output=True, text=True
    )
    assert done.returncode == 1 and "unjudged" in done.stdout and what in done.stdout
