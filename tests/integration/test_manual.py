"""Every command in the docs and in --help, as it is written. docs/ci.md is in tests/cli/test_docs.py."""

import glob
import os
import re
import shlex
import shutil
import subprocess

import pytest
from project import PLAIN_ENV, PROGRAM, ROOT, TAKES_DEVICE

TOOLS = ROOT / "tests/stand_ins"
PAGES = [ROOT / "README.md", *sorted(set((ROOT / "docs").rglob("*.md")) - {ROOT / "docs/ci.md"})]
# Their verdicts depend on the machine.
MAY_FAIL_THE_GATE = ("--across", "selftest")
# The stand-in for rocMLIR builds only f32 GEMMs.
STAND_INS = {"path=/opt/conda": "path=/usr", "path=/opt/rocm": "path=BUILD", "op=conv": "op=gemm"}
SBATCH = """for script; do case $script in --array=*) tasks=${script#*=} ;; esac; done
for task in $(echo "$tasks" | tr , ' '); do SLURM_ARRAY_TASK_ID=$task sh "$script" >&2; done
echo 1"""


def commands_in(text, program):
    """Those in code blocks, and those in prose that are more than a command's name."""
    blocks = "\n".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)).replace("\\\n", "")
    lines = [line for line in blocks.splitlines() if line.startswith(f"{program} ")]
    lines += re.findall(f"`({program} [^`]+)`", text)
    whole = [shlex.split(line, comments=True)[1:] for line in lines]
    names = [["run"], ["tune"], ["list"], ["history", "add"]]
    return [words for words in whole if words not in names]


def help_examples():
    def output(*arguments):
        return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True).stdout

    return [
        shlex.split(line)[1:]
        for command in re.findall(r"^  (\w+) ", output("--help"), re.M)
        for line in output("help", command).split("Examples:")[1].strip().splitlines()
    ]


def edit(path, pattern, replacement):
    path.write_text(re.sub(pattern, replacement, path.read_text()))


@pytest.fixture
def manual(ps):
    """A checkout of the bundled suites, with everything that the examples name."""
    shutil.copytree(ROOT / "suites", ps.folder / "suites")
    for suite in (ps.folder / "suites/toolchains").glob("*.lua"):
        edit(suite, r"\b([mnkc]) = \d{3,}", r"\1 = 64")
    edit(ps.folder / "suites/toolchains/rocmlir.lua", '"f16", ', "")
    shutil.copy(ps.folder / "suites/stream.lua", ps.folder / "SUITE")
    (ps.folder / "kernels").symlink_to("suites/kernels")
    for name in "BUILD", "tensilelite/Tensile/bin":
        shutil.copytree(TOOLS, ps.folder / name)
    ps.script("build/tensile_client", "")
    ps.script("bin/sbatch", SBATCH)
    ps.script("bin/squeue", "")
    ps.write("tier1-gemm-configs", "-t f32 -transA false -transB true -g 1 -m 40 -n 24 -k 64\n")
    ps.write(
        "calls.log",
        "hipblaslt-bench -m 24 -n 40 -k 64 --transA T --transB N --a_type f16_r --b_type f16_r --c_type f16_r --d_type f16_r\n",
    )
    for name in "OLD", "NEW", "old/gfx942_perf.csv", "gfx942_perf.csv":
        ps.write(name, "DataType,Chip,G,M,K,N,TFlops\nf16,gfx942,1,64,64,64,2.5\n")
    ps.env["PATH"] = f"{ps.folder}/bin:{TOOLS}:{ROOT}/build/iree/bin:{os.environ['PATH']}"
    # v1.2 has a faster default config than main.
    ps.commit("fast")
    ps.git("tag", "v1.2")
    edit(
        ps.folder / "suites/gemm.lua", 'return "v3:64,64,4,32,32,8,', 'return "v3:16,16,1,16,16,1,'
    )
    ps.commit("slow")
    return ps


def make_named_runs(ps, commands):
    words = {word for command in commands for word in command}
    runs = [w for w in words if re.fullmatch(r"(OLD-|NEW-)?RUN|perf-runs/[\d-]+", w)]
    if runs or {"perf-runs/*", "--shard"} & words:
        ps("run", "suites/gemm.lua", "--accept", "--out", "perf-runs/first")
    for name in runs:
        shutil.copytree(ps.folder / "perf-runs/first", ps.folder / name)
    for shard in (1, 2, 3) if "shard-1" in words else ():
        ps("run", "suites/gemm.lua", "--shard", f"{shard}/3", "--out", f"shard-{shard}")


def run_all(ps, commands):
    make_named_runs(ps, commands)
    for command in commands:
        words = [
            found
            for word in command
            for found in sorted(glob.glob(word, root_dir=ps.folder)) or [STAND_INS.get(word, word)]
        ]
        if words[0] in TAKES_DEVICE and not {"--device", "--arch"} & set(words):
            words += ["--device", "cpu"]
        done = subprocess.run(
            [PROGRAM, *words], cwd=ps.folder, env=ps.env, capture_output=True, text=True
        )
        allowed = (0, 1, 3) if set(MAY_FAIL_THE_GATE) & set(words) else (0,)
        assert done.returncode in allowed and "perfsweep: " not in done.stderr, (
            words,
            done.stdout,
            done.stderr,
        )


WITH_COMMANDS = [page for page in PAGES if commands_in(page.read_text(), "perfsweep")]


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=lambda page: page.stem)
def test_a_page(manual, page, request):
    if page.stem == "iree":
        request.getfixturevalue("iree")
    run_all(manual, commands_in(page.read_text(), "perfsweep"))


def test_the_examples_of_help(manual):
    run_all(manual, help_examples())


def test_the_suite_on_the_suites_page(ps):
    ps("init", ".")
    ps.write(
        "page.lua", re.search(r"```lua\n(.*?)```", (ROOT / "docs/suites.md").read_text(), re.S)[1]
    )
    assert list(ps("run", "page.lua", "--no-baseline").statuses.values()) == ["ok"] * 4


# .ci/run itself calls the first three, and one benchmark stands for all.
NOT_HERE = {("test",), ("test-all",), ("lint",), ("bench",), ("bench", "BENCH=campaign")}


def test_the_make_commands(tmp_path):
    named = {tuple(words) for page in PAGES for words in commands_in(page.read_text(), "make")}
    if not (
        shutil.which("micromamba")
        and (ROOT / "build/modules/cuda.so").exists()
        and (ROOT / "build/modules/hip.so").exists()
    ):
        pytest.skip("this needs micromamba, and the SDKs of HIP and CUDA")
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "-q", ROOT.as_uri(), clone], check=True)
    cuda = ROOT / "build/cuda12"
    if not cuda.exists():
        packages = [
            "cuda-cudart-dev",
            "cuda-cudart-static",
            "cuda-nvrtc-dev",
            "cuda-profiler-api",
            "cuda-crt-dev_linux-64",
        ]
        subprocess.run(
            [
                "micromamba",
                "create",
                "-q",
                "-y",
                "-p",
                cuda,
                "-c",
                "conda-forge",
                "cuda-version=12.9",
                *packages,
            ],
            check=True,
        )
    settings = [
        "CFLAGS=-O0",
        f"DESTDIR={tmp_path}/stage",
        "FUZZ_SECONDS=1",
        f"HIP_NVIDIA_CUDA={cuda}/targets/x86_64-linux",
    ]
    for words in sorted(named - NOT_HERE):
        words = [word.replace("NAME --seed N", "start_up --seed 1") for word in words]
        done = subprocess.run(
            ["make", "-j2", *words, *settings],
            cwd=clone,
            env={**PLAIN_ENV, "XDG_CACHE_HOME": str(tmp_path / "cache")},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, (words, done.stdout, done.stderr)
    assert not [path for path in (tmp_path / "stage").rglob("*") if path.is_file()]
    assert not subprocess.run(["git", "status", "--short"], cwd=clone, capture_output=True).stdout
