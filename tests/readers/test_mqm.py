import shutil

import pandas as pd
import pytest

import hlstudy as hl
from hlstudy.export.folder import export
from hlstudy.export.tables import Extras
from hlstudy.paths import StudyPaths

HEADER = "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\tcomment"
ROWS = [
    'A\ttalk.1\t1\t1\tr1\t"Go," he said.\t"Geh", <v>sagt</v> er.\tFluency/Grammar\tMajor\t',
    'A\ttalk.1\t1\t1\tr1\t"Go," he said.\t"Geh"<v>,</v> sagt er.\tFluency/Punctuation\tMinor\t',
    'B\ttalk.1\t1\t1\tr2\t"Go," <v>he said</v>.\t"Geh."\tAccuracy/Omission\tMajor\t',
    "A\ttalk.2\t1\t2\tr1\tIt rains.\tEs regnet.\tNo-error\tNo-error\t",
    "B\ttalk.2\t1\t2\tr2\tIt rains.\t<v>Bla bla.</v>\tNon-translation!\tMajor\t",
]


def load(folder, rows=ROWS, header=HEADER, toml=""):
    (folder / "raw").mkdir(parents=True)
    (folder / "raw" / "errors.tsv").write_text("\n".join([header, *rows]) + "\n", encoding="utf-8")
    (folder / "study.toml").write_text(f"anonymize = false\n{toml}")
    return hl.load(folder)


def means(study):
    return study.judgement.frame.groupby("system")["score"].mean().to_dict()


def test_texts_places_and_weights(tmp_path):
    study = load(tmp_path)
    assert study.documents[["document", "text", "part_of"]].to_numpy().tolist() == [
        ["1", '"Go," he said.', "talk.1"],
        ["2", "It rains.", "talk.2"],
    ]
    assert study.summaries["text"].tolist() == ['"Geh", sagt er.', '"Geh."', "Es regnet.", "Bla bla."]
    assert study.summary_highlights["text"].fillna("-").tolist() == ["sagt", ",", "-", "-", "Bla bla."]
    assert means(study) == pytest.approx({"A": 5.1 / 2, "B": 30 / 2})
    assert (study.judgement.criterion, study.judgement.best) == ("mqm", "low")


def test_study_toml_overrides_one_weight(tmp_path):
    study = load(tmp_path, toml="[criteria.mqm]\nweights = { major = 10 }")
    assert means(study) == pytest.approx({"A": 10.1 / 2, "B": 35 / 2})


def test_later_columns_tests_and_copies_with_other_spaces(tmp_path):
    header = HEADER.replace("doc_id\tseg_id", "docSegId\tglobalSegId") + "\t# Documentation: see Marot"
    rows = [
        "A\td\t1\t0\tr1\tOne.\tEins <v>zwei</v>.\tStyle\tminor\t{}",
        "A\td\t1\t0\tr1\tOne.\tEins <v>zwei</v>.\tStyle\tminor\t{}",
        "A\td\t1\t0\tr2\tOne. \t Eins  <v>zwei</v>.\tSource issue\tmajor\t{}",
        "A\td\t2\t0\tr1\tTwo.\t<v>iewZ</v>.\tMissed\tHOTW-test\t{}",
        "A\td\t2\t0\tr1\tTwo.\tZwei.\tNo-error\tNo-error\t{}",
    ]
    study = load(tmp_path, rows, header)
    assert study.documents["document"].tolist() == ["d:1", "d:2"]
    assert study.summary_highlights["text"].dropna().tolist() == ["zwei", "zwei"]
    assert sorted(study.judgement.frame["score"]) == [0, 0, 2]
    assert study.checks["passed"].tolist() == [False]


@pytest.mark.parametrize(("name", "separator"), [("again.tsv", "\t"), ("again.csv", ",")])
def test_saved_again_with_quoted_cells(tmp_path, name, separator):
    frame = pd.DataFrame([row.split("\t") for row in ROWS], columns=HEADER.split("\t"))
    frame.to_csv(tmp_path / name, sep=separator, index=False)
    again = hl.load(tmp_path / name)
    pd.testing.assert_frame_equal(again.summaries, load(tmp_path / "plain").summaries)


def test_a_short_row_is_refused(tmp_path):
    with pytest.raises(hl.StudyError, match=r"errors.tsv.*7.*3 cells"):
        load(tmp_path, [*ROWS, "A\ttalk.1\t1"])


def test_the_published_ted_table(shared, tmp_path):
    study = hl.load(shutil.copytree(shared / "studies" / "mqm-ted", tmp_path / "ted"))
    found = means(study)
    assert [round(found[name], 2) for name in ("ref", "Facebook-AI", "Nemo")] == [0.91, 1.06, 2.14]
    assert (len(study.documents), study.documents["part_of"].nunique(), len(found)) == (529, 5, 14)


def test_an_export_gives_the_same_scores(tmp_path):
    study = load(tmp_path / "study")
    export(StudyPaths.of(tmp_path / "study"), tmp_path / "copy", Extras())
    copy = hl.load(tmp_path / "copy")
    assert means(copy) == means(study)
    assert copy.settings.criteria == study.settings.criteria
    assert copy.documents["part_of"].tolist() == ["talk.1", "talk.2"]
