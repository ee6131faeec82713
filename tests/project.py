"""A scratch project, and the real command run in it."""

import csv
import json
import os
import subprocess
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("PERFSWEEP", str(ROOT / "build/perfsweep"))
# An outer make's variables would send this one to another build folder.
PLAIN_ENV = {
    name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))
}
TAKES_DEVICE = {"run", "list", "build", "tune", "bisect", "selftest"}
WRITES_RUN = {"run", "build", "tune", "compare", "merge"}

# y = 2x, and then a wait that makes its time known. BUG plants a fault.
KERNEL = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}
const int salt = SALT;
void kernel(float *x, float *y, int n) {
    static int calls;
    double start = now(), machine = getenv("MACHINE") ? atof(getenv("MACHINE")) : 1;
    calls++;
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
    BUG;
    while (now() - start < MICROS * machine)
        continue;
}
"""
REFERENCE = "void plain(float *x, float *y, int n) { while (n--) y[n] = x[n] + x[n]; }\n"
SUITE = """local ps = require("perfsweep")
return ps.suite({{
  name = "{name}",
  backend = ps.backend.source({{ file = "kernel.c", entry = "kernel" }}),
  {reference}
  shapes = {shapes},
  configs = {configs},
  kernel = function(c)
    return {{
      defines = {{ MICROS = {micros}, SALT = {salt}, BUG = {bug} }},
      args = {{ ps.input("f32", {size}), ps.output("f32", {size}), ps.i32(c.n) }},
      {kernel}
    }}
  end,
  {extra}
}})
"""
DEFAULTS = {
    "name": "demo",
    "reference": 'reference = { file = "plain.c", entry = "plain" },',
    "shapes": "{ { n = 64 }, { n = 128 } }",
    "configs": "{}",
    "micros": 100,
    "salt": 0,
    "bug": '""',
    "size": "c.n",
    "kernel": "",
    "extra": "",
}


def read_table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Done:
    """A finished command, and the run that it wrote."""

    def __init__(self, process, folder):
        self.code, self.out, self.err = process.returncode, process.stdout, process.stderr
        self.folder = folder

    def __str__(self):
        return str(self.folder)

    def table(self, name):
        return {row["case"]: row for row in read_table(self.folder / f"{name}.csv")}

    def column(self, table, name):
        return {case: row[name] for case, row in self.table(table).items()}

    def text(self, name):
        return (self.folder / name).read_text()

    results = cached_property(lambda self: self.table("results"))
    comparison = cached_property(lambda self: self.table("comparison"))
    problems = cached_property(lambda self: self.table("problems"))
    statuses = cached_property(lambda self: self.column("results", "status"))
    verdicts = cached_property(lambda self: self.column("comparison", "verdict"))
    manifest = cached_property(lambda self: json.loads(self.text("manifest.json")))


class Project:
    def __init__(self, folder, cache, device="cpu"):
        self.folder, self.device, self.runs = folder, device, 0
        self.env = {
            **os.environ,
            "XDG_CACHE_HOME": str(cache),
            "PERFSWEEP_LOCK_DIR": str(folder.parent),
            "GIT_CONFIG_GLOBAL": os.devnull,
        }

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def script(self, name, text):
        path = self.write(name, "#!/bin/sh\n" + text)
        path.chmod(0o755)
        return path

    def suite(self, file="suite.lua", **parts):
        """Writes the standard suite. Each part is Lua text, which may use the case `c`."""
        self.write(Path(file).parent / "kernel.c", KERNEL)
        self.write(Path(file).parent / "plain.c", REFERENCE)
        return self.write(file, SUITE.format(**{**DEFAULTS, **parts}))

    def command_line(self, *arguments):
        arguments = [str(each) for each in arguments]
        if arguments[0] in TAKES_DEVICE and not {"--device", "--arch"} & set(arguments):
            arguments += ["--device", self.device]
        if arguments[0] in WRITES_RUN and not {"--out", "--resume"} & set(arguments):
            self.runs += 1
            arguments += ["--out", f"runs/{self.runs}"]
        out = arguments[arguments.index("--out") + 1] if "--out" in arguments else ""
        return [PROGRAM, *arguments], self.folder / out

    def __call__(self, *arguments, code=0, env=None):
        """Runs perfsweep and checks its exit code, unless that is None."""
        argv, folder = self.command_line(*arguments)
        environment = {**self.env, **(env or {})}
        process = subprocess.run(
            argv, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=600
        )
        assert code in (None, process.returncode), (
            f"exit {process.returncode}\n{process.stdout}{process.stderr}"
        )
        return Done(process, folder)

    def start(self, *arguments, **options):
        argv, _ = self.command_line(*arguments)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            argv, cwd=self.folder, env=self.env, text=True, **{**pipes, **options}
        )

    def run(self, *options, code=0, env=None, **parts):
        """Writes the standard suite and runs it."""
        self.suite(**parts)
        return self("run", "suite.lua", *options, code=code, env=env)

    def baseline(self, suite="demo"):
        (folder,) = (
            path for path in (self.folder / "baselines" / suite).iterdir() if path.is_dir()
        )
        return folder

    def baseline_rows(self, suite="demo"):
        return {row["case"]: row for row in read_table(self.baseline(suite) / "results.csv")}

    def git(self, *arguments):
        who = ["-c", "user.name=tests", "-c", "user.email=tests@example.invalid"]
        done = subprocess.run(
            ["git", *who, *arguments], cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message):
        if not (self.folder / ".git").exists():
            self.git("init", "-q", "-b", "main")
            self.write(".gitignore", "runs/\nperf-runs/\nout/\n")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "--short", "HEAD")


def snapshot(folder):
    return {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}
