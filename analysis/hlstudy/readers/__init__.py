"""From files to tables. `load.py` takes the steps: `finding.py` lists the files, `formats.py` gives each to one
reader (`rows.py` for CSV, Excel, Parquet and JSON), and the study is built from what they add to a `Context`.
"""
