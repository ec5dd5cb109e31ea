"""Files to tables. The formats of annotation tools are in ``tools``."""
