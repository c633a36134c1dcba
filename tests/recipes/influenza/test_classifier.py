import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
import timm
import torch
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import pfdp
from pfdp.cli.synthetic import SPOT, draw_throat
from pfdp.learn import evaluate
from pfdp.learn.folds import group_folds
from pfdp.recipes import InfluenzaClassifier
from pfdp.recipes.influenza import stacking
from pfdp.recipes.influenza.heat import HeatMapper
from pfdp.recipes.influenza.members import Fitted
from pfdp.recipes.influenza.multiview import pool_views
from pfdp.recipes.influenza.networks import member
from pfdp.recipes.influenza.training import Examples
from pfdp.runtime.onnx_graph import Network
from tests.cli.conftest import command  # noqa: F401
from tests.cohorts import simulate

CLINICAL = {"temperature": 38.2, "cough": True, "ward": "north"}


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    table, recipe = simulate(folder, 48, frames=1, agree=1), InfluenzaClassifier(inner_folds=2, epochs=8)
    assert recipe.fit_data(table, "flu") == []
    recipe.save(folder / "flu.pfdp")
    return recipe.model_, pfdp.load_model(folder / "flu.pfdp"), table


@pytest.mark.parametrize(("pooling", "expected"), [("mean", [-2, 3]), ("max", [-1, 4])])
def test_pooling_ignores_padding_and_order(pooling, expected):
    features = torch.tensor([[[-1.0, 2], [-3, 4], [0, 0]], [[torch.nan, 99], [-3, 4], [-1, 2]]])
    present = torch.tensor([[True, True, False], [False, True, True]])
    assert pool_views(features, present, pooling).tolist() == [expected] * 2


def test_the_saved_model_agrees_with_the_fitted_one(fitted):
    model, saved, table = fitted
    views = [draw_throat(seed % 2, seed) for seed in range(900, 905)]
    patients = [*model.cases_in([table])()[:8], pfdp.Patient(views, CLINICAL), pfdp.Patient(views[::-1], CLINICAL)]
    results = saved.screen(patients)
    for ours, theirs in zip(results, model.screen(patients), strict=True):
        assert [ours.score, *ours.components.values()] == pytest.approx(
            [theirs.score, *theirs.components.values()], abs=1e-4
        )
    assert [result.label for result in results[:8]] == ["no", "yes"] * 4
    assert results[0].frames == (str(table.parent / "0-0.jpg"),)  # not the blurred one
    assert (len(results[-1].frames), len(results[-1].components)) == (5, 6)
    assert results[-1].score == pytest.approx(results[-2].score, abs=1e-5)
    assert model.about["columns left out"] == {"frame": "it changes from frame to frame"}
    assert next(iter(model.about["importance"])) == "the photos"


def test_problems_are_named(fitted):
    _, saved, table = fitted
    good = [draw_throat(True, 0)]
    for patient, cause in [
        (
            pfdp.Patient([good[0] // 9, good[0] // 8, b"junk"], CLINICAL),
            "no usable frame among 3: the photo is too dark",
        ),
        (pfdp.Patient(good, CLINICAL | {"ward": "West"}), "'ward' has the unknown category 'West'"),
        (pfdp.Patient(good, CLINICAL | {"temperature": "hot"}), "'hot' is not a number"),
        (pfdp.Patient(good, {"cough": None, "ward": None}), "'temperature' is missing"),
    ]:
        assert cause in saved.screen(patient)[0].problem
    (short := table.with_name("short.csv")).write_text("path,group,cough,ward\n0-0.jpg,a,no,East\n")
    with pytest.raises(pfdp.TableError, match="no column 'temperature'"):
        saved.screen(short)


def test_screens_without_pytorch_or_the_boosters(fitted):
    script = (
        "import sys; sys.modules.update(dict.fromkeys('torch timm lightgbm catboost sklearn scipy onnx cv2'.split()));"
        "from pfdp.cli.main import main; main('screen cohort.csv --model flu.pfdp --format csv --report r.htm'.split())"
    )
    folder = fitted[2].parent
    rows = list(
        csv.DictReader(io.StringIO(subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True)))
    )
    assert [row["group"] for row in rows] == [f"p{number}" for number in range(48)]
    assert "There are no heat maps" in (folder / "r.htm").read_text()


def test_heat_maps_find_the_exudate(fitted, command, tmp_path):  # noqa: F811
    _, saved, table = fitted
    mapper, views = HeatMapper(saved), [draw_throat(True, seed) for seed in (901, 902)]
    with torch.no_grad():
        rebuilt = mapper.networks[1](torch.tensor(np.float32(views))).numpy()
    assert rebuilt == pytest.approx(saved.folds[1].images[0](np.float32(views)), abs=1e-4)
    heat = mapper(views, True)
    assert heat.shape == (2, 256, 256)
    assert heat[:, SPOT[0] - 20 : SPOT[2] + 50, 40:100].mean() > 3 * heat[:, :40].mean()
    (few := table.with_name("few.csv")).write_text("".join(table.read_text().splitlines(True)[:5]))
    command("screen", few, "--model", table.with_name("flu.pfdp"), "--report", "r.html")
    page = (tmp_path / "r.html").read_text()
    assert (page.count('class="marks"'), page.count("<meter")) == (2, 4)


def test_a_saved_model_is_compared_with_its_components(fitted, tmp_path):
    summary = evaluate(fitted[1], simulate(tmp_path, 20, frames=1, agree=1, seed=5000), label="flu").summary
    assert summary["auroc"] > 0.9
    assert {"ensemble", "images only", "symptoms only", "LightGBM", "CatBoost"} <= set(summary["components"])
    assert summary["components"]["symptoms only"]["idi"] > 0


def test_an_interrupted_fit_resumes_to_the_same_model(tmp_path, monkeypatch):
    cohort, steps = pfdp.read_cohort(simulate(tmp_path, 8, frames=1), "flu", ["temperature", "cough", "ward"]), []
    options, step = {"inner_folds": 2, "epochs": 2}, torch.optim.AdamW.step
    monkeypatch.setattr(torch.optim.AdamW, "step", lambda *given: (steps.append(1), step(*given)))

    def stop(done, total):
        if done == total - 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        InfluenzaClassifier(**options, checkpoints=tmp_path / "saved", progress=stop).fit(cohort)
    assert len(steps) == 3
    resumed = InfluenzaClassifier(**options, checkpoints=tmp_path / "saved").fit(cohort).model_
    assert len(steps) == 4
    assert resumed.screen(cohort.patients) == InfluenzaClassifier(**options).fit(cohort).model_.screen(cohort.patients)


def test_quality_labels_teach_the_choice_of_frames(tmp_path):
    """Upside-down frames are as sharp as the rest, so only the labels can tell against them."""
    patients = [
        pfdp.Patient([image[::-1], image], quality=[False, True])
        for image in (draw_throat(n % 2, n) for n in range(24))
    ]
    recipe = InfluenzaClassifier(inner_folds=2, epochs=1, finder=False)  # a finder would turn them upright
    chooser = recipe.fit(pfdp.Cohort(patients, ["no", "yes"] * 12)).model_.chooser
    new = draw_throat(True, 99)
    assert [photo.pixels is new for photo in chooser([new[::-1], new])] == [True]
    with pytest.raises(pfdp.Unusable, match="labelled bad"):
        chooser([new[::-1]])


def test_nothing_is_stacked_in_fold():
    """A member that knows its own rows by heart must look no better than chance."""

    def memorise(values, truth, seed):
        known = dict(zip(values[:, 0], truth, strict=True))
        return Fitted(lambda rows: np.eye(2)[[known.get(row[0], 0) for row in rows]], bytes), np.ones(1)

    truth, values = np.arange(60) % 2, np.arange(60.0)[:, None]
    assert not stacking.stack(
        values, truth, group_folds(truth, np.arange(60), 3, 0), {}, {"m": memorise}, 0, 1, stacking.ridge_towards_mean
    ).scores.any()


@pytest.mark.parametrize(("name", "label", "least"), [("influenza", "influenza", 0.75), ("strep", "radt", 0.71)])
def test_real_clinical_tables(data, name, label, least, command):  # noqa: F811
    words = ["influenza", data / f"clinical/{name}.csv", "--label", label]
    summary = json.loads(command("evaluate", *words, "--repeats", "1", "--specificity", "0.9", "--json").stdout)
    assert summary["auroc"] >= least
    assert summary["specificity"] == pytest.approx(0.9, abs=0.05)
    assert list(summary["left_out"].values()) == ["it identifies rows"]


def test_the_papers_ridge_neither_shrinks_to_the_mean_nor_clips():
    truth = np.arange(200) % 2
    noise = np.random.default_rng(0).normal(0, 0.3, 200)
    members = np.column_stack([0.3 + 0.4 * truth + noise, 0.5 + noise])  # the second is best subtracted
    assert stacking.plain_ridge(members, truth)[0][1] < -1
    assert stacking.ridge_towards_mean(members, truth)[0][1] == 0


def test_the_command_fits_a_table_alone(command, tmp_path):  # noqa: F811
    rows = [f"{n + 7};{n % 2};{37 + n % 2},{n % 5};{n % 2}" for n in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["Visit;Flu;Temp;PCR", *rows]))
    command("fit", "influenza", "t.csv", "--label", "flu", "--ignore", "pcr", "--paper", "--out", "m.pfdp")
    (tmp_path / "new.csv").write_text("visit,temp\nA,38.3\nB,37\nC,\n")
    lines = command("screen", "new.csv", "--model", "m.pfdp", status=1).stdout.splitlines()
    assert [(line.split()[0], line.split()[3]) for line in lines[1:]] == [("1", "A"), ("0", "B"), ("problem", "C:")]


def test_the_papers_networks_export(tmp_path):
    """SE-ResNeXt-50 from a local file, with weights that were never trained."""
    torch.save(timm.create_model("seresnext50_32x4d").state_dict(), tmp_path / "weights.pth")
    trainer = InfluenzaClassifier(paper=True, weights=tmp_path / "weights.pth", epochs=1)._photo_learner(2).trainer
    views = [draw_throat(seed % 2, seed) for seed in range(3)]
    fitted = member(
        trainer.fit(Examples([views[:2], views[2:]], np.zeros((2, 0), "f4"), np.arange(2)), trainer.sizes[0])
    )
    assert (trainer.backbone.width, len(trainer.sizes)) == (2048, 2)
    assert Network(fitted.graph)(np.float32(views)) == pytest.approx(fitted(np.float32(views)), abs=1e-4)


def test_a_transformer_is_fitted_at_its_own_size(tmp_path):
    torch.save(timm.create_model("test_vit").state_dict(), tmp_path / "weights.pth")
    recipe = InfluenzaClassifier(backbone="test_vit", weights=tmp_path / "weights.pth", epochs=1, inner_folds=2)
    patients = [pfdp.Patient(draw_throat(seed % 2, seed)) for seed in range(8)]
    recipe.fit(patients, ["no", "yes"] * 4).save(tmp_path / "vit.pfdp")
    assert recipe.model_.about["network"]["sizes"] == [(160,)]
    saved = [result.score for result in pfdp.load_model(tmp_path / "vit.pfdp").screen(patients)]
    assert saved == pytest.approx(recipe.predict_proba(patients)[:, 1], abs=1e-4)


def test_it_is_a_scikit_learn_classifier_like_the_others(tmp_path):
    random = np.random.default_rng(0)
    labels = ["no", "flu"] * 30  # the positive class sorts first
    patients = [
        pfdp.Patient(
            clinical={"temperature": 37 + 2 * (label == "flu") + random.normal(0, 0.3), "cough": index % 3 == 0}
        )
        for index, label in enumerate(labels)
    ]
    recipe = InfluenzaClassifier(inner_folds=2)
    with pytest.raises(NotFittedError):
        recipe.save(tmp_path / "m.pfdp")
    assert cross_val_score(recipe, patients, labels, cv=2, scoring="roc_auc").min() > 0.95
    recipe.fit(patients, labels)
    assert recipe.model_.kinds == {"temperature": "number", "cough": "yes/no"}
    assert recipe.predict(patients[:2]).tolist() == labels[:2]
    assert recipe.predict_proba(patients[:2])[1, 0] == recipe.model_.screen(patients[1])[0].score
    with pytest.raises(pfdp.Unusable, match="patient 0: the column 'temperature' is missing"):
        recipe.predict([pfdp.Patient()])
    with pytest.raises(TypeError, match="use fit_data"):
        recipe.fit("visits.csv", labels)
