"""The ``[collect]`` section of study.toml: the two annotation tasks."""

from hlstudy.study.section import Section


class CollectSettings(Section):
    """Wording, scales and workload of the tasks."""
