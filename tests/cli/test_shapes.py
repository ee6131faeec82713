"""Lists of problems in other tools' formats."""

import pytest
from project import ROOT

SUITE = """local ps = require("perfsweep")
return ps.suite({{ name = "s", op = ps.op.{op}, backend = ps.backend.source({{ file = "none.c", entry = "none" }}), shapes = {shapes} }})"""
CONV = "-n 2 -c 8 -H 9 -W 9 -k 4 -y 3 -x 3 -p 1 -q 0 -u 1 -v 1 -l 1 -j 1 -m conv -g 1 -t 1"
TENSILE = """BenchmarkProblems:
  - - {OperationType: GEMM, DataType: h, TransposeA: 1, TransposeB: 0, Batched: True%s}
    - BenchmarkFinalParameters:
        - ProblemSizes:
          - Exact: [32, 64, 1, 128]
          - Range: [[16, %d, 16, 128], 0, [1], [8]]
"""


def listed(ps, op, text, code=0):
    ps.write("list", text)
    ps.write("s.lua", SUITE.format(op=op, shapes='ps.shapes("list")'))
    done = ps("list", "s.lua", code=code)
    assert done.out == ps("list", "s.lua", "--shapes", "list", code=code).out
    return done.err if code else done.out.splitlines()


@pytest.mark.parametrize(
    ("op", "text", "count"),
    [
        ("gemm", "# a comment\n-g 1 -m 1 -n 2 -k 3\n\n-g 1 -m 1 -n 2 -k 3\n", 12),
        ("gemm", "-t f16 -out_datatype f16 -transA True -g 1 -m 1 -n 2 -k 3\r\n", 2),
        ("gemm", "-t f16 -g 1 -m 1 -n 2 -k 3\r-t f16 -g 2 -m 1 -n 2 -k 3\r", 8),
        ("conv", CONV, 22),
        ("conv", "convfp16 -F 1 -f NHWC -I NHWC -O NHWC " + CONV, 1),
        ("attention", "-t f16 -transQ false -g 8 -seq_len 64 -head_dim 32", 8),
        ("gemm", TENSILE % ("", 16), 5),
    ],
)
def test_absent_flags_are_swept_and_repeats_dropped(ps, op, text, count):
    assert len(listed(ps, op, text)) == count


@pytest.mark.parametrize(
    "text",
    [
        "m,n,k,dtype,layout\n64,32,128,f16,NT\n",
        "\ufeffShapes of the model;;;;\r\n\r\nM;N;K;DType;Layout\r\n64;32;128,0;F16;nt\r\n",
        '"m","n","k","g","dtype","layout","",""\n"64","32","128","","f16","NT","",""\n',
        "Exported by,Ann\nm,n,k,dtype,layout\n64,32,128,f16,NT\n",
        "-t f16 -transA false -transB true -g 1 -m 64 -n 32 -k 128",
        "-t F16 -out_datatype f16 -transA=0 --transB 1 -g\u00a01 -m 64 -n 32 -k 128",
        "[llm-bench 1] /src/rocblas/hipblaslt-bench -m 32 -n 64 -k 128 --transA T\n",
        "loading\nhipblaslt-bench --api_method c -m 32 -n 64 -k 128 --lda 128  --stride_a 0 --alpha 1.000000 --beta 0.000000 --transA T --transB N --batch_count 1 --a_type f16_r --b_type f16_r --c_type f16_r --d_type f16_r --compute_type f32_r\n",
        "./rocblas-bench -f gemm -r f16_r --transposeA T --transposeB N -m 32 -n 64 -k 128 --alpha 1 --beta 0\n",
        (TENSILE % ("", 1)).rsplit("\n", 2)[0],
    ],
)
def test_every_format_names_the_same_row_major_problem(ps, text):
    assert listed(ps, "gemm", text) == ["dtype=f16 k=128 layout=NT m=64 n=32"]


@pytest.mark.parametrize(
    ("op", "text", "cause"),
    [
        (
            "gemm",
            "-g 1 -m 1 -n 2 -k 3 -scaledGemm",
            "list:1: the op gemm cannot honour '-scaledGemm'",
        ),
        ("gemm", "\n-g 1 -m 1 -n 2", "list:2: a line for gemm needs -k"),
        (
            "attention",
            "-g 1 -seq_len 8 -head_dim 8 -with-attn-bias true",
            "cannot honour '-with-attn-bias",
        ),
        ("gemm", "hipblaslt-bench -m 8 -n 8 -k 8 --bias_vector", "bias_vector"),
        ("gemm", TENSILE % (", UseBias: 1", 16), "cannot honour UseBias"),
        ("gemm", (TENSILE % ("", 0)).replace("0, 16, 128", "0, 128"), "step"),
        ("gemm", "m,n,k,lda\n1,2,3,4\n", "cannot honour 'lda'"),
        ("gemm", "m,n,k\n1,2,3\n".encode("utf-16"), "not UTF-8"),
        ("gemm", "m,n,k\n-,-,-\n1,2,3\n", "list:2: "),
        ("gemm", "m;n;k\n2.000;2;3\n", "thousands"),
        ("gemm", "- { function: matmul, M: 8\n}", "no closing brace"),
        ("gemm", "BenchmarkProblems:\n  - [a", "not YAML"),
        ("gemm", "-transA yes -g 1 -m 1 -n 2 -k 3", "list:1: -transA is 'yes'; write true or"),
        ("gemm", "-transA -g 1 -m 1 -n 2 -k 3", "list:1: -transA has no value"),
        ("gemm", "\nhipblaslt-bench -m 8 --transA -n 8", "list:2: 'transa' must be N, T or C"),
        ("gemm", "m,n,k,m\n1,2,3,4\n", "list:1: two columns are 'm'"),
        ("gemm", "m,n,k,M\n1,2,3,4\n", "the columns 'm' and 'M' are the same"),
        ("gemm", "m,n,k\n1,2,3\n1,2,1e999\n", "list:3: "),
        ("attention", "seq_q,dim_qk,causal\n8,8,maybe\n", "list:2: causal is 'maybe'; write true"),
    ],
)
def test_what_cannot_be_honoured_is_an_error(ps, op, text, cause):
    assert cause in listed(ps, op, text, code=2)


def test_what_a_list_leaves_out_is_not_missing(ps):
    first = ps.run("--accept")
    ps.write("few.csv", "n\n64\n")
    done = ps("run", "suite.lua", "--shapes", "few.csv")
    assert done.verdicts == ps("compare", first, done).verdicts == {"n=64": "unchanged"}


@pytest.mark.parametrize(
    "text",
    [
        "-t tf32 -out_datatype f32 -transA false -transB false -g 1 -m 8 -n 8 -k 8",
        "hipblaslt-bench -m 8 -n 8 -k 8 -r f32_r --compute_type xf32_r",
    ],
)
def test_the_usual_result_of_tf32_is_f32(ps, text):
    assert listed(ps, "gemm", text) == ["dtype=tf32 k=8 layout=NN m=8 n=8"]


@pytest.mark.parametrize(
    ("op", "axes", "text", "wanted"),
    [
        (
            "gemm",
            'out_dtype = { "f32", "bf16" }',
            "hipblaslt-bench -m 8 -n 8 -k 8 -r f16_r",
            ["out_dtype=f16"],
        ),
        ("gemm", 'out_dtype = { "f32", "bf16" }', "m,n,k\n8,8,8", ["=f32", "=bf16"]),
        (
            "attention",
            "causal = { false, true }, seq_k = { 1, 2 }",
            "-t f16 -transQ 0 -transK 0 -transV 0 -transO 0 -causal false -g 1 -seq_len 8 -head_dim 8",
            ["causal=false dim_qk=8 dtype=f16 layout=NTNN seq_k=8"],
        ),
        ("attention", "causal = { false, true }", "seq_q,dim_qk,causal\n8,8,1", ["causal=true"]),
        (
            "conv",
            "stride_h = { 2, 3 }",
            "conv -F 1 -f NCHW -I NCHW -O NCHW " + CONV,
            ["stride_h=1"],
        ),
    ],
)
def test_what_a_line_implies_of_an_axis_holds(ps, op, axes, text, wanted):
    ps.write("list", text)
    ps.write("s.lua", SUITE.format(op=op, shapes=f'ps.shapes("list"), axes = {{ {axes} }}'))
    cases = ps("list", "s.lua").out.splitlines()
    assert all(part in case for part, case in zip(wanted, cases, strict=True))


def test_axes_that_a_file_fixes_do_not_count_towards_the_limit(ps):
    ps.write("list", "m,n,k\n1,2,3\n")
    axes = "axes = { n = ps.range(1, 1e4), k = ps.range(1, 1e4) }"
    ps.write("s.lua", SUITE.format(op="gemm", shapes=f'ps.shapes("list"), {axes}'))
    assert ps("list", "s.lua").out == "k=3 m=1 n=2\n"


def test_a_suite_may_change_a_files_problems_and_add_its_own(ps):
    ps.write("list", "m,n,k\n1,2,3\n")
    shapes = """(function(list)
      list[1].k = { 4, quick = 5 }
      list[2] = { m = 6, n = 7, k = 8 }
      return list
    end)(ps.shapes("list"))"""
    ps.write("s.lua", SUITE.format(op="gemm", shapes=shapes))
    assert ps("list", "s.lua").out == "k=4 m=1 n=2\nk=8 m=6 n=7\n"
    assert ps("list", "s.lua", "--level", "quick").out == "k=5 m=1 n=2\nk=8 m=6 n=7\n"


def test_a_name_that_the_suite_lacks_is_refused_with_its_line(ps):
    ps.write("list", "# first\n-t f16 -g 1 -m 1 -n 2 -k 3\n")
    err = ps("list", ROOT / "suites/stream.lua", "--shapes", "list", code=2).err
    assert "list:2: the suite cannot honour" in err


@pytest.mark.parametrize(("letter", "dtype"), [("h", "f16"), ("s", "f32"), ("d", "f64")])
def test_a_rocblas_functions_name_gives_its_type(ps, letter, dtype):
    line = f'- {{ rocblas_function: "rocblas_{letter}gemm", transA: N, transB: T, M: 1, N: 2, K: 3 }}\n'
    (case,) = listed(ps, "gemm", line)
    assert f"dtype={dtype} " in case
