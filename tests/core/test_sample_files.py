"""Posterior samples in every format, and files that must be refused."""

import io
import json
import pickle
from dataclasses import replace

import arviz_base
import emcee
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from bkcore.errors import InputError
from bkcore.files import table
from bkcore.files.limits import UPLOAD
from bkcore.files.samples import as_samples, parse_samples, read_samples
from bkcore.files.samples.selection import pick_columns

CHAINS = np.random.default_rng(1).uniform(1, 4, (2, 100, 3))
DRAWS = CHAINS.reshape(-1, 3)
FRAME = pd.DataFrame(DRAWS, columns=["a", "b", "c"])
CSV = FRAME.to_csv(index=False)


def saved(save, *arrays, **options):
    file = io.BytesIO()
    save(file, *arrays, **options)
    return file.getvalue()


def hdf5(fill):
    file = io.BytesIO()
    with h5py.File(file, "w") as root:
        fill(root.create_group("posterior"))
    return file.getvalue()


def with_line(number, text):
    lines = CSV.splitlines()
    lines[number - 1] = text
    return "\n".join(lines).encode()


INTERLEAVED = FRAME.assign(chain=np.repeat([1, 2], 100), draw=np.tile(range(100), 2), lp__=-1.0, site="A")
STAN = (
    "# num_warmup = 5\n# save_warmup = true\n# thin = 2\nlp__,v.1,v.2,h\n" + "-9,50,50,50\n" * 3 + "{}"
) + FRAME.set_axis([-1.5] * 200).to_csv(header=False)
ANESTHETIC = ",,a,b,c\nlabels,,$a$,$b$,$c$\n,weights,,,\n" + FRAME.set_index(FRAME.a, append=True).to_csv(
    header=False
)
FORMS = {
    "csv": (CSV.encode(), "a b c", 1),
    "with an index": (FRAME.to_csv().encode(), "a b c", 1),
    "european": (FRAME.to_csv(index=False, sep=";", decimal=",").encode("utf-8-sig"), "a b c", 1),
    "savetxt": (saved(np.savetxt, DRAWS), "x1 x2 x3", 1),
    "savetxt with a header": (saved(np.savetxt, DRAWS, header="a b c"), "a b c", 1),
    "numbered header": (pd.DataFrame(DRAWS).to_csv().encode(), "0 1 2", 1),
    "sampler's columns": (
        INTERLEAVED.sort_values(["draw", "chain"]).to_csv(index=False).encode(),
        "a b c",
        2,
    ),
    "thinned index": (FRAME.set_axis(np.arange(200) * 7 + 50).to_csv().encode(), "a b c", 1),
    "thinned index, no header": (
        FRAME.set_axis(np.arange(200) * 7).to_csv(header=False).encode(),
        "x2 x3 x4",
        1,
    ),
    "shuffled index": (FRAME.sample(frac=1, random_state=0).to_csv().encode(), "a b c", 1),
    "joined frames": (FRAME.set_axis(np.tile(range(100), 2)).to_csv().encode(), "a b c", 2),
    "write.table": (FRAME.to_csv(sep=" ", quoting=2, index_label=False).encode(), "a b c", 1),
    "long": (
        INTERLEAVED.melt(["chain", "draw"], ["a", "b", "c"], "Parameter").to_csv(index=False).encode(),
        "a b c",
        2,
    ),
    "stan": (STAN.format("# Adaptation terminated\n# Step size = 0.9\n").encode(), "v.1 v.2 h", 1),
    "stan without adaptation": (STAN.format("").encode(), "v.1 v.2 h", 1),
    "anesthetic": (ANESTHETIC.encode(), "a b c", 1),
    "matlab": (saved(savemat, {"run": {"v": DRAWS[:, :2], "h": DRAWS[:, 2]}, "note": "x"}), "v[0] v[1] h", 1),
    "json": (json.dumps(FRAME.to_dict("list")).encode(), "a b c", 1),
    "npz with blobs": (
        saved(np.savez, blobs=np.ones((100, 2, 9)), log_prob=np.ones((100, 2)), chain=CHAINS.swapaxes(0, 1)),
        "x1 x2 x3",
        2,
    ),
    "npz with labels": (saved(np.savez, chain=CHAINS, labels=["a", "b", "c"]), "a b c", 2),
    "npz with a chain column": (
        saved(np.savez, **INTERLEAVED.sort_values("draw")[["chain", *"abc"]]),
        "a b c",
        2,
    ),
    "npz of walkers": (
        saved(np.savez, **dict(zip("abc", CHAINS.T, strict=True)), lp=CHAINS.T[0]),
        "a b c",
        2,
    ),
    "npy": (saved(np.save, DRAWS), "x1 x2 x3", 1),
    "npy of chains": (saved(np.save, CHAINS), "x1 x2 x3", 2),
    "npy from emcee": (saved(np.save, CHAINS.swapaxes(0, 1)), "x1 x2 x3", 2),
    "npy of records": (saved(np.save, FRAME.to_records(index=False)), "a b c", 1),
    "npz": (saved(np.savez, v=DRAWS[:, :2], h=DRAWS[:, 2], depth=[1, 2]), "v[0] v[1] h", 1),
    "npz of chains": (saved(np.savez_compressed, v=CHAINS[..., :2], h=CHAINS[..., 2]), "v[0] v[1] h", 2),
    "npz from emcee": (saved(np.savez, chain=CHAINS.swapaxes(0, 1)), "x1 x2 x3", 2),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_draws(form):
    data, names, chains = FORMS[form]
    samples = parse_samples(data)
    assert (samples.names, samples.chains, samples.faults) == (tuple(names.split()), chains, {})
    np.testing.assert_allclose(samples.values, DRAWS, rtol=1e-14)


def test_netcdf_as_arviz_writes_it(tmp_path):
    groups = {
        "posterior": {"v": CHAINS[..., :2], "h": CHAINS[..., 2]},
        "sample_stats": {"lp": CHAINS[..., 0]},
    }
    arviz_base.from_dict(groups).to_netcdf(tmp_path / "run.nc", engine="h5netcdf")
    samples = read_samples(tmp_path / "run.nc")
    assert (samples.names, samples.chains) == (("v[0]", "v[1]", "h"), 2)
    np.testing.assert_array_equal(samples.values, DRAWS)


def test_objects_keep_their_chains():
    shuffled = INTERLEAVED.sample(frac=1, random_state=0)
    data = arviz_base.from_dict({"posterior": {"v": CHAINS}})
    named = {"chain": np.repeat(["one", "two"], 100), "v": DRAWS}
    for source in (named, shuffled, shuffled.set_index(["chain", "draw"]), data, data.posterior.to_dataset()):
        samples = as_samples(source)
        assert samples.chains == 2
        np.testing.assert_array_equal(samples.values, DRAWS)


def test_emcees_backend_is_read_up_to_its_last_step(tmp_path):
    backend = emcee.backends.HDFBackend(tmp_path / "run.h5")
    sampler = emcee.EnsembleSampler(6, 3, lambda x: -x @ x, backend=backend)
    sampler.run_mcmc(DRAWS[:6], 20)
    backend.grow(30, None)  # as an interrupted run leaves it
    for samples in (read_samples(tmp_path / "run.h5"), as_samples(sampler)):
        assert samples.chains == 6
        np.testing.assert_array_equal(samples.values, sampler.get_chain().swapaxes(0, 1).reshape(-1, 3))


def test_matlab_7_3_stores_its_axes_in_reverse(tmp_path):
    with h5py.File(tmp_path / "run.mat", "w", userblock_size=512) as root:
        root["v"], root["h"] = DRAWS[:, :2].T, DRAWS[None, :, 2]
    with (tmp_path / "run.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    samples = read_samples(tmp_path / "run.mat")
    np.testing.assert_array_equal(samples.columns(("v[0]", "v[1]", "h")), DRAWS)


@pytest.mark.parametrize("given", ["CODAindex.txt", "CODAchain2.txt"])
def test_coda_is_read_from_any_of_its_files(tmp_path, given):
    (tmp_path / "CODAindex.txt").write_text("v[1] 1 100\nv[2] 101 200\nh 201 300\n")
    for number, chain in enumerate(CHAINS, 1):
        np.savetxt(tmp_path / f"CODAchain{number}.txt", np.c_[np.tile(range(501, 601), 3), chain.T.ravel()])
    samples = read_samples(tmp_path / given)
    assert (samples.names, samples.chains) == (("v[1]", "v[2]", "h"), 2)
    np.testing.assert_allclose(samples.values, DRAWS, rtol=1e-14)


def test_blocks_join_up_and_keep_their_line_numbers(monkeypatch):
    monkeypatch.setattr(table, "_BLOCK_CELLS", 21)
    np.testing.assert_allclose(parse_samples(CSV.encode()).values, DRAWS, rtol=1e-14)
    assert parse_samples(with_line(150, "1,,2")).faults == {
        "b": "Line 150, column 2 (b): the value is missing."
    }


def test_a_bad_first_cell_is_a_fault_and_not_a_column_of_text():
    assert "Line 2, column 1 (a): '#DIV/0!'" in parse_samples(with_line(2, "#DIV/0!,1,2")).faults["a"]


REFUSED = {
    "cut last line": (CSV[:-25].encode(), "Line 201 .* cut short"),
    "one long line": (with_line(9, "1,2,3,4"), "^Line 9 has 4 cells where other rows have 3.$"),
    "objects": (saved(np.save, np.array([[1], [1, 2]], object)), "pickled"),
    "objects in npz": (saved(np.savez, v=np.array([[1], [1, 2]], object)), "pickled"),
    "pickle": (pickle.dumps(DRAWS), "pickle"),
    "complex": (saved(np.save, DRAWS * 1j), "real numbers"),
    "transposed": (saved(np.save, DRAWS.T), "3 draws of 200 parameters"),
    "transposed, past the limit": (saved(np.save, np.ones((3, 30_000))), "transposed"),
    "transposed text": (saved(np.savetxt, np.ones((3, 3000))), "transposed"),
    "transposed, with many parameters": (saved(np.save, np.arange(120)[:, None] + DRAWS[:, 0]), "transposed"),
    "tempered": (saved(np.save, np.ones((2, 8, 100, 3))), "coldest"),
    "stray weights": (saved(np.savez, v=DRAWS, weights=np.ones(7)), "weights has shape"),
    "parquet": (b"PAR1" + bytes(99), "Parquet"),
    "rds": (b"\x1f\x8b" + bytes(99), "rds"),
    "cut matlab": (saved(savemat, {"v": DRAWS})[:-9], "MATLAB file is damaged"),
    "half of coda": (saved(np.savetxt, np.c_[np.tile(np.arange(100), 2), DRAWS[:, 0]]), "CODA"),
    "stan's approximation": (
        b"# method = variational\n" + FRAME.assign(lp__=0).to_csv().encode(),
        "variational",
    ),
    "one column or two": (b"vs\n" + b"2,5\n" * 200, "two columns or mark decimals"),
    "cut npy": (saved(np.save, DRAWS)[:-9], "damaged"),
    "cut npz": (saved(np.savez, v=DRAWS)[:-30], "damaged"),
    "cut netcdf": (hdf5(lambda group: None)[:200], "damaged"),
    "not arviz": (hdf5(lambda group: group.create_dataset("v", data=DRAWS)), "chain and draw"),
    "bytes": (b"1" * (UPLOAD.bytes + 1), "larger than 10 MB.*bk-explorer check"),
    "packed npz": (
        saved(np.savez_compressed, v=np.ones((60_000, 50), np.int8)),
        "unpacks to more than 20 MB",
    ),
    "lying npy": (saved(np.save, DRAWS).replace(b"(200, 3), }      ", b"(200000000, 3), }"), "unpacks"),
    "packed netcdf": (hdf5(lambda group: group.create_dataset("v", (4, 10**7), float)), "unpacks"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_cause(case):
    data, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        parse_samples(data)


@pytest.mark.parametrize("form", ["csv", "npy", "npz"])
def test_limits_on_rows_and_columns(form):
    with pytest.raises(InputError, match="more than 150 rows"):
        parse_samples(FORMS[form][0], replace(UPLOAD, rows=150))
    with pytest.raises(InputError, match="more than 2 "):
        parse_samples(FORMS[form][0], replace(UPLOAD, columns=2))


def test_netcdf_never_reaches_into_another_file(tmp_path):
    other = str(tmp_path / "other.h5")
    with h5py.File(other, "w") as root:
        root["v"] = CHAINS
    layout = h5py.VirtualLayout(CHAINS.shape, float)
    layout[...] = h5py.VirtualSource(other, "v", CHAINS.shape)
    for fill in (
        lambda group: group.update(v=h5py.ExternalLink(other, "v")),
        lambda group: group.create_dataset("v", (2, 100), float, external=[(other, 0, 1600)]),
        lambda group: group.create_virtual_dataset("v", layout),
    ):
        with pytest.raises(InputError, match=r"'v' is (a link|stored in another file)"):
            parse_samples(hdf5(fill))


def test_columns_are_picked_by_name_pattern_or_number():
    names = ("vs[0]", "vs[1]", "vs_top", "h")
    assert pick_columns(names, "") == names
    assert pick_columns(names, "VS") == names[:2]
    assert pick_columns(names, "vs*") == names[:3]
    assert pick_columns(names, "h, vs[1]") == pick_columns(names, [2, "h"]) == ("vs[1]", "h")
    assert pick_columns(names, "2-3") == names[1:3]
    assert pick_columns(("vs.1", "vs.2", "vsv.1"), "vs") == ("vs.1", "vs.2")
    assert pick_columns(("v[1,1]", "v[1,2]", "h"), "v[1,2],h") == ("v[1,2]", "h")
    for wanted in ("vp", "0", "3-9"):
        with pytest.raises(InputError, match=wanted):
            pick_columns(names, wanted)
