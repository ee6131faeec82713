"""compare, on other tools' files."""

import json

import pytest

TENSILE_LOG = "run,problem-progress,operation,problem-sizes,solution,validation,time-us,gflops\n"


def google(slow):
    entries = [
        {"name": "BM_a/8", "real_time": each * slow, "time_unit": "us"} for each in (1.9, 2, 9)
    ]
    return json.dumps(
        {"benchmarks": [*entries, {"name": "BM_a/8_stddev", "real_time": float("nan")}]}
    )


def nvbench(slow):
    summary = {
        "tag": "nv/cold/time/gpu/mean",
        "data": [{"name": "value", "value": str(2e-6 * slow)}],
    }
    return json.dumps(
        {
            "devices": [{"name": "H100"}],
            "benchmarks": [{"name": "a", "states": [{"summaries": [summary]}]}],
        }
    )


# Each file has one case of 2 µs, times `slow`.
FORMATS = {
    "plain": lambda slow: f"case,time_us\nmy kernel,{2 * slow}\n",
    "rocmlir gemm": lambda slow: (
        f',DataType,Chip,TransA,G,M,K,N,PerfConfig,TFlops\n0,f16,gfx942,False,1,100,100,100,"v2:1,2",{1 / slow}\n'
    ),
    "rocmlir conv": lambda slow: (
        f"Direction,DataType,N,C,H,W,K,Y,X,StrideH,StrideW,PaddingH,PaddingW,MLIR TFlops\nfwd,f16,1,100,19,19,100,1,1,2,2,0,0,{1 / slow}\n"
    ),
    "rocmlir attention": lambda slow: (
        f"DataType,G,SeqLenQ,SeqLenK,HeadDimQK,HeadDimV,TFlops\nf16,1,100,100,60,40,{1 / slow}\n"
    ),
    "hipblaslt": lambda slow: (
        "Is supported 1\n"
        + "Winner: \n".join(
            [
                f"[0]:transA,transB,m,n,k,hipblaslt-Gflops,us\n    T,N,1,2,3,5,{2 * slow}\n    --kernel name: Cijk\n"
            ]
            * 2
        )
    ),
    "tensile log": lambda slow: (
        f'Loading "a", done\n{TENSILE_LOG}0,0/0,C,"(1,2,1,3)",Cijk,PASSED,{2 * slow},5\n'
    ),
    "tensile file": lambda slow: (
        f"GFlops, SizeI, SizeJ, TotalFlops, WinnerIdx, Cijk\n0, 1, 2, 4000, 0, {2 / slow}\n"
    ),
    "iree": lambda slow: (
        f"index,tag,name,M,N,K,dtype,tA,tB,mean_microseconds,ok\n0,x,g,1,2,3,f16,N,T,{2 * slow},True\n"
    ),
    "google": google,
    "nvbench": nvbench,
}


def compare(ps, before, after, code):
    return ps("compare", ps.write("before", before), ps.write("after", after), code=code)


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_judged_at_a_wide_threshold(ps, name):
    make = FORMATS[name]
    calm = compare(ps, make(1), make(1.04), 0)
    assert f"plain threshold of {10 if name == 'google' else 5}%" in calm.out
    done = compare(ps, make(1), make(1.2), 1)
    (row,) = done.comparison.values()
    assert (float(row["base_ns"]), float(row["change_pct"])) == pytest.approx((2000, 20))
    ps("report", done, code=None)
    assert done.table("comparison") == done.comparison


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffcase,time_ns\r\na,1.5\r\nb c,20\r\n",
        "Nightly;\n\nCase;Time_NS\na;1,5\n;\nb c;20\n",
        "time_ns\tcase\n1.5\ta\n20\tb c",
        'case,time_ns,\n"a","1.5",\n b c , 2e1 ,\n',
    ],
)
def test_files_as_people_save_them(ps, saved):
    done = compare(ps, "case,time_ns\na,1.5\nb c,20\n", saved, 0)
    assert done.column("comparison", "change_pct") == {"a": "0", "b c": "0"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("case,time_ns\na,fast\n", "after:2: time_ns is 'fast'"),
        ("case,time_ns\na,1,5\n", "after:2: the row has 3 cells"),
        ("case\ttime_ns\na\t1,500\n", "not a number"),
        ("case,time_ns\na,-1\n", "must be positive"),
        ("case,time_ns\n,1\n", "no case"),
        ("case,time_ns\n", "no results"),
        ("case,time_ns,date\na,1,02/03/2027\n", "not of the form"),
        ("case,time_ns,date\na,1,2027-01-01\na,1,2027-01-02\n", "history add"),
        ("name,time\na,1\n", "'case' and 'time_ns'"),
        (google(1)[:-9], "cut short"),
        (google(1) + "\n" + google(3), "joined"),
        ('case,time_ns,note\na,1,"warm\nb,2,\n', "not closed"),
        ('case,time_ns,note\na,1,"warm\nb,2,"cold"\n', "quote is out of place"),
        ('"case","time_ns"\n"a","1', "cut short"),
        (google(1), "two of one kind"),
        (TENSILE_LOG + '0,0/0,C,"(1,2,1,3)",Cijk,PASSED', "cut short"),
    ],
)
def test_bad_files_name_the_cause(ps, text, cause):
    assert cause in compare(ps, "case,time_ns\na,1\n", text, 2).err


def test_a_program_may_print_more_after_its_json(ps):
    assert set(compare(ps, google(1), google(1) + "\nDone.\n", 0).verdicts.values()) == {
        "unchanged"
    }


def test_no_row_is_lost(ps):
    header, row = FORMATS["rocmlir conv"](1).splitlines(keepends=True)
    done = compare(ps, header + row * 3, header + row + row.replace(",1.0", ",NaN"), 3)
    assert sorted(done.verdicts.values()) == ["broken", "missing", "unchanged"]


def test_rocmlir_tuned_columns_and_later_columns(ps):
    before = 'DataType,G,M,K,N,MLIR TFlops,PerfConfig,Tuned MLIR TFlops\nf16,1,8,8,8,1,"v2:1",2\n'
    after = 'DataType,TransO,G,M,K,N,MLIR TFlops,PerfConfig,Tuned MLIR TFlops\nf16,False,1,8,8,8,1,"v2:2",1\n'
    rows = compare(ps, before, after, 1).comparison.values()
    assert {(row["variant"], row["verdict"], row["cause"]) for row in rows} == {
        ("", "unchanged", ""),
        ("tuned", "regressed", "config"),
    }
