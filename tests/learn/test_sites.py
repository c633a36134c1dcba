import json

import pfdp
from pfdp.learn import evaluate
from tests.learn.spots import BrightnessClassifier, cases, encoded, picture


def summary_of(images, labels, sites, groups=None, recipe=None):
    data = pfdp.Labelled(images, labels, groups, sites=sites)
    return evaluate(recipe or BrightnessClassifier(), data, folds=3, repeats=1).summary


def test_sites_that_are_alike_earn_no_caution():
    summary = summary_of(*cases(40), sites=["east"] * 20 + ["west"] * 20)
    for table in ("sites", "sites_left_out"):
        assert {site: (found["cases"], found["auroc"] > 0.9) for site, found in summary[table].items()} == {
            "east": (20, True),
            "west": (20, True),
        }
    assert summary["cautions"] == []
    json.dumps(summary, allow_nan=False)


def unlike_sites():
    """At the third site all are normal, but bright all over. A fit that has seen it tells that by the edges."""
    images, labels = cases(40)
    images += [picture(seed) + 20 for seed in range(100, 120)]
    return images, labels + ["normal"] * 20, ["east"] * 20 + ["west"] * 20 + ["north"] * 20


def test_a_site_that_is_judged_well_only_once_it_was_seen():
    summary = summary_of(*unlike_sites())
    assert summary["sites"]["north"]["specificity"] > 0.8
    assert summary["sites"]["north"]["auroc"] is None
    assert any("fitted without 'north'" in caution for caution in summary["cautions"])


def test_a_fit_records_its_sites(tmp_path):
    rows = ["path,label,clinic"]
    for row, (image, label, site) in enumerate(zip(*unlike_sites(), strict=True)):
        (tmp_path / f"{row}.jpg").write_bytes(encoded(image))
        rows.append(f"{row}.jpg,{label},{site if row else 'Mrs Lee at home'}")
    (tmp_path / "t.csv").write_text("\n".join(rows))
    recipe = BrightnessClassifier()
    recipe.fit_data(tmp_path / "t.csv", site="clinic")
    assert list(recipe.model_.about["sites left out"]) == ["east", "north", "small sites", "west"]
    assert any("fitted without 'north'" in caution for caution in recipe.model_.cautions)
    assert "Lee" not in json.dumps(recipe.model_.about)


def test_a_site_that_alone_has_a_class():
    images, labels = cases(24)
    summary = summary_of(images, labels, sites=[{"ill": "ward", "normal": "school"}[label] for label in labels])
    assert summary["sites_left_out"]["ward"] == {"cases": 12, "problem": "no other site has a case of 'ill'"}
    [caution] = summary["cautions"]
    assert "the sites' names alone tell the classes apart" in caution


def test_a_patient_seen_at_two_sites_is_left_out_with_either():
    sizes = []

    class Watched(BrightnessClassifier):
        def _learn(self, training):
            sizes.append(len(training.truth))
            return super()._learn(training)

    summary_of(*cases(24), ["east"] * 12 + ["west"] * 12, groups=[*range(12), *range(10, 22)], recipe=Watched())
    assert sizes[3:] == [10, 10]
