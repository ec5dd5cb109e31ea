"""How hlstudy 0.1.0 and 0.2.0 read and split documents, for studies whose marks are older than their texts.jsonl.

Frozen, faults included: any change here, or to the versions of the libraries used here, moves people's marks.
Only `hlstudy.study.building.texts.kept_texts` imports this folder.
"""

from hlstudy.migrations.documents import is_quick_to_read, read_as_0_2
from hlstudy.migrations.sentences_0_1 import split_as_0_1
from hlstudy.migrations.sentences_0_2 import split_as_0_2

__all__ = ["is_quick_to_read", "read_as_0_2", "split_as_0_1", "split_as_0_2"]
