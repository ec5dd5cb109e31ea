"""Sentence embeddings through ONNX Runtime, for the optional `embeddings` extra."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hlstudy.errors import StudyError
from hlstudy.progress import progress

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_BATCH = 32
_MOST_TOKENS = 128


def embed(sentences: list[str], model: str) -> NDArray[np.float32]:
    """A unit vector for each sentence: the mean of its tokens' vectors.

    ``model`` is a folder or a Hugging Face name, with ``tokenizer.json`` and ``model.onnx`` or ``onnx/model.onnx``.
    """
    try:
        import onnxruntime
        from tokenizers import Padding, Tokenizer, Truncation
    except ImportError:
        raise StudyError('Embeddings need an extra. In the hlstudy folder: pip install ".[embeddings]"') from None
    loaded = Tokenizer.from_file(_fetch(model, ("tokenizer.json",)))
    loaded.truncation = Truncation(_MOST_TOKENS)
    loaded.padding = Padding(pad_id=loaded.padding.pad_id if loaded.padding else 0)
    tokenizer = loaded.compile()
    session = onnxruntime.InferenceSession(_fetch(model, _MODEL_FILES), providers=["CPUExecutionProvider"])
    wanted = [found.name for found in session.get_inputs()]
    order = np.argsort(list(map(len, sentences)), kind="stable")  # like lengths need little padding
    batches = []
    for first in progress(range(0, len(order), _BATCH), "embedding sentences"):
        encoded = tokenizer.encode_batch([sentences[i] for i in order[first : first + _BATCH]])
        fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
        inputs = {name: np.array([getattr(e, field) for e in encoded], np.int64) for name, field in fields.items()}
        vectors = session.run(None, {name: inputs[name] for name in wanted})[0]
        if vectors.ndim == 3:
            vectors = (vectors * inputs["attention_mask"][..., None].astype(np.float32)).sum(axis=1)
        batches.append(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))
    embedded: NDArray[np.float32] = np.concatenate(batches)[np.argsort(order)]
    return embedded


def _fetch(model: str, names: tuple[str, ...]) -> str:
    from huggingface_hub import hf_hub_download

    folder, reason = Path(model).expanduser(), "no such file"
    for name in names:
        if folder.is_dir():
            if (folder / name).is_file():
                return str(folder / name)
            continue
        try:
            return str(hf_hub_download(model, name))
        except Exception as error:  # the hub's client raises its own, its HTTP library's and the system's
            reason = str(error).strip().partition("\n")[0]
    raise StudyError(f"The model {model!r} has no {' or '.join(names)} ({reason}). Name an ONNX model or its folder.")
