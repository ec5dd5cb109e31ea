"""Which split a document gets, and that no sentence id changes its meaning."""

import pytest

import hlstudy as hl
from hlstudy.text.blocks import Block, to_cell


def sentences_of(study):
    return dict(zip(study.sentences["sentence"], study.sentences["text"], strict=True))


def test_a_document_with_blocks_is_split_block_by_block():
    text = "Bridge\n\nIt is\nShut. Go home\n\nA rope"
    blocks = to_cell([Block(0, 6, "heading", 1), Block(8, 27, "paragraph"), Block(29, 35, "item", 1, "-")])
    documents = {"document": ["d"], "text": [text], "blocks": [blocks]}
    study = hl.Study.from_frames(documents=documents, highlights=[{"annotator": "a", "document": "d", "sentence": 2}])
    assert sentences_of(study) == {"0": "It is\nShut.", "1": "Go home", "2": "A rope"}
    assert study.documents["blocks"].tolist() == [blocks]


@pytest.mark.parametrize(
    "cell", ["A", 3, "[]", "[1, 2]", '["abc"]', '{"a": 1}', "null", '[[0, 99, "item"]]', '[[0, 4, "verse"]]']
)
def test_a_users_own_blocks_column_is_not_read_as_blocks(cell):
    study = hl.Study.from_frames(documents={"document": ["d"], "text": ["Rain fell. It stopped."], "blocks": [cell]})
    assert sentences_of(study) == {"0": "Rain fell.", "1": "It stopped."}
    assert study.documents["blocks"].isna().all()
