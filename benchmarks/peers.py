"""Other libraries, set up to do the same jobs with the same settings."""

from types import SimpleNamespace

from hlstudy.text.tokens import stemmer, stopwords, words


def sumy_document(sentences):
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence

    tokenizer = SimpleNamespace(to_words=words)
    return ObjectDocumentModel([Paragraph([Sentence(text, tokenizer) for text in sentences])])


def sumy_summarizer(kind):
    summarizer = kind(stemmer("en"))
    summarizer.stop_words = stopwords("en")
    return summarizer


def rouge_score_scorer():
    """rouge-score with a tokenizer that drops the same stopwords."""
    from rouge_score import rouge_scorer, tokenize

    stop = stopwords("en")
    tokenizer = SimpleNamespace(tokenize=lambda text: [w for w in tokenize.tokenize(text, None) if w not in stop])
    return rouge_scorer.RougeScorer(["rouge1", "rouge2", "rougeL"], tokenizer=tokenizer)
