"""From what the readers found to the tables of a Study. `build.py` takes the steps in order: cells, people, texts,
places, answers and finishing.
"""
